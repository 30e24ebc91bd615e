"""CPU and memory: quantities, and how requests and limits merge."""

import re
from collections.abc import Mapping
from typing import Annotated, TypedDict, cast

import msgspec

from constructs_lib.k8s.objects import present
from constructs_lib.k8s.types import Json
from constructs_lib.spec.errors import refuse
from constructs_lib.spec.struct import text

_QUANTITY = r"(\d+\.?\d*|\.\d+)(m|k|[MGTPE]|[KMGTPE]i)?"
_UNITS = {None: 1, "m": 0.001, "k": 1000} | {
    unit + i: base**power for power, unit in enumerate("KMGTPE", 1) for i, base in (("", 1000), ("i", 1024))
}

MEGABYTE = 10**6
SMALL = {"requests": {"cpu": "10m", "memory": "32Mi"}}
"""What a sidecar gets."""

Size = Annotated[str, text(_QUANTITY, "a quantity, such as `250m` or `2Gi`")]
Quantity = Size | Annotated[int, msgspec.Meta(ge=0)] | Annotated[float, msgspec.Meta(ge=0)]
ResourceName = Annotated[
    str,
    text(
        r"cpu|memory|ephemeral-storage|hugepages-\w+|[-\w.]+/[-\w.]+",
        "cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME",
    ),
]


class Requirements(TypedDict, total=False):
    """Requests and limits, merged by resource over the defaults."""

    requests: Mapping[ResourceName, Quantity]
    limits: Mapping[ResourceName, Quantity]


def amount(quantity: str | float) -> float:
    found = re.fullmatch(_QUANTITY, str(quantity))
    return float(found[1]) * _UNITS[found[2]] if found else float(quantity)


def merged(current: Json, wanted: Requirements) -> Json:
    """`wanted` over `current`. A new limit lowers an earlier request that is above it."""
    asked = {name: str(value) for name, value in wanted.get("requests", {}).items()}
    requests = current.get("requests", {}) | asked
    limits = current.get("limits", {}) | {
        name: str(value) for name, value in wanted.get("limits", {}).items()
    }
    for field, quantities in wanted.items():
        for name, value in cast(Mapping[str, str], quantities).items():
            if name in ("memory", "ephemeral-storage") and 0 < amount(value) < MEGABYTE:
                raise refuse(f"`{value}` is under a megabyte; add a unit, as in `512Mi`", field, name)
            if "/" in name or name.startswith("hugepages-"):
                # Kubernetes wants the request and the limit of these to be equal.
                requests[name], limits[name] = asked.get(name, str(value)), str(value)
    for name, limit in limits.items():
        if name in requests and amount(requests[name]) > amount(limit):
            if name in asked:
                raise refuse(f"the request of {asked[name]} is above the limit of {limit}", "requests", name)
            requests[name] = limit
    return current | present(requests=requests, limits=limits)
