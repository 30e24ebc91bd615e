"""What a pod waits for, read from the environment of its kubernetes-entrypoint container."""

from functools import lru_cache
from typing import NamedTuple

import msgspec

from constructs_lib.k8s.labels import spelled
from constructs_lib.k8s.types import PodSpec


class Wait(NamedTuple):
    """A Service with an endpoint, Jobs that succeeded, a ready Pod or DaemonSet, or a generated Secret."""

    kind: str
    namespace: str
    name: str = ""
    labels: tuple[tuple[str, str], ...] = ()
    same_node: bool = False

    def __str__(self) -> str:
        if self.name:
            return f"{self.kind} {self.namespace}/{self.name}"
        return f"{self.kind} labelled {spelled(self.labels)} in {self.namespace}"


class _Entry(msgspec.Struct, rename="camel"):
    name: str | None = None
    namespace: str | None = None
    labels: dict[str, str] | None = None
    require_same_node: bool | None = None


VARIABLES = {
    "DEPENDENCY_SERVICE": "Service",
    "DEPENDENCY_JOBS": "Job",
    "DEPENDENCY_JOBS_JSON": "Job",
    "DEPENDENCY_DAEMONSET": "DaemonSet",
    "DEPENDENCY_POD_JSON": "Pod",
}


def declared_waits(pod: PodSpec, namespace: str) -> list[Wait]:
    waits: list[Wait] = []
    for container in (*pod.get("initContainers", ()), *pod["containers"]):
        env = container.get("env", ())
        values = {each["name"]: each.get("value") for each in env if each["name"] in VARIABLES}
        if not values:
            continue
        if values.get("DEPENDENCY_JOBS_JSON"):
            values.pop("DEPENDENCY_JOBS", None)
        given = (each.get("value") or namespace for each in env if each["name"] == "NAMESPACE")
        home = next(given, "default")
        for variable, value in values.items():
            waits += _parse(variable, value, home) if value else ()
    return waits


@lru_cache(maxsize=1024)
def _parse(variable: str, value: str, home: str) -> tuple[Wait, ...]:
    kind = VARIABLES[variable]
    if not variable.endswith("_JSON"):
        names = (each.rpartition(":") for each in value.split(","))
        return tuple(Wait(kind, namespace or home, name) for namespace, _, name in names)
    try:
        entries = msgspec.json.decode(value, type=list[_Entry] | None) or []
    except msgspec.DecodeError:
        return ()  # kubernetes-entrypoint ignores it too.
    return tuple(
        Wait(
            kind,
            each.namespace or home,
            each.name or "",
            tuple(sorted((each.labels or {}).items())),
            bool(each.require_same_node),
        )
        for each in entries
    )
