"""Nodes to try workloads on."""

import re
from collections.abc import Iterable, Mapping
from typing import get_args

from constructs_lib.k8s.names import HOSTNAME
from constructs_lib.k8s.types import Effect, Json

_TAINT = re.compile(f"(?P<key>[^=:]+)=?(?P<value>[^:]*):(?P<effect>{'|'.join(get_args(Effect))})")


def node(
    name: str,
    labels: Mapping[str, str] = {},
    *,
    taints: Iterable[str] = (),
    allocatable: Mapping[str, str] = {},
) -> Json:
    """A Node. Taints are written as for `kubectl taint`. Without `allocatable`, any request fits."""
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {HOSTNAME: name, "kubernetes.io/os": "linux", **labels}},
        "spec": {"taints": [_taint(each) for each in taints]},
        "status": {"allocatable": dict(allocatable)},
    }


def _taint(text: str) -> dict[str, str]:
    if found := _TAINT.fullmatch(text):
        return found.groupdict()
    raise ValueError(f"`{text}` is not a taint, such as `dedicated=openstack:NoSchedule`")
