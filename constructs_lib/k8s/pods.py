"""Finding the pods in manifests, ours or anyone's."""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from constructs_lib.k8s.types import Container, Json, Manifest, PodSpec, PodTemplate

TEMPLATE_PATHS: dict[tuple[str, str], tuple[str, ...]] = {
    ("v1", "Pod"): (),
    ("v1", "ReplicationController"): ("spec", "template"),
    ("apps", "Deployment"): ("spec", "template"),
    ("apps", "ReplicaSet"): ("spec", "template"),
    ("apps", "StatefulSet"): ("spec", "template"),
    ("apps", "DaemonSet"): ("spec", "template"),
    ("batch", "Job"): ("spec", "template"),
    ("batch", "CronJob"): ("spec", "jobTemplate", "spec", "template"),
}
REPLICATED = ("Deployment", "ReplicaSet", "StatefulSet")


def template_path(manifest: Manifest) -> tuple[str, ...] | None:
    return TEMPLATE_PATHS.get((manifest["apiVersion"].partition("/")[0], manifest["kind"]))


def pod_template(manifest: Manifest) -> PodTemplate | None:
    """The pod template of a workload, or None for any other object. A Pod is its own template."""
    path = template_path(manifest)
    if path is None:
        return None
    found: Any = manifest
    for step in path:
        found = found.get(step) if isinstance(found, dict) else None
    return (
        cast(PodTemplate, found) if isinstance(found, dict) and isinstance(found.get("spec"), dict) else None
    )


def is_replicated(manifest: Manifest) -> bool:
    return manifest["kind"] in REPLICATED and pod_template(manifest) is not None


def all_metadata(manifest: Manifest) -> list[Json]:
    """The metadata of the object, of a CronJob's Jobs, and of its pods."""
    owners: list[Any] = [manifest]
    if (template := pod_template(manifest)) and manifest["kind"] != "Pod":
        owners += [manifest["spec"]["jobTemplate"], template] if manifest["kind"] == "CronJob" else [template]
    return [owner.setdefault("metadata", {}) for owner in owners]


def containers(pod: PodSpec) -> list[Container]:
    """Init containers, then the others."""
    return [*(pod.get("initContainers") or ()), *(pod.get("containers") or ())]


class Reference(NamedTuple):
    """A ConfigMap or Secret that a pod reads: some keys of it, or with `keys` None all of it."""

    kind: str
    name: str
    keys: tuple[str, ...] | None
    optional: bool


_SOURCES = (("ConfigMap", "configMap"), ("Secret", "secret"))


def references(pod: PodSpec) -> Iterator[Reference]:
    """Every use of a ConfigMap or a Secret, by a volume or the environment."""
    for volume in pod.get("volumes") or ():
        for source in (volume.get("projected") or {}).get("sources") or (volume,):
            for kind, field in _SOURCES:
                if used := source.get(field):
                    keys = tuple(item["key"] for item in used.get("items") or ()) or None
                    name = used.get("name") or used.get("secretName")
                    yield Reference(kind, name, keys, used.get("optional", False))
    for container in containers(pod):
        for variable in container.get("env") or ():
            if source := variable.get("valueFrom") or {}:
                for kind, field in _SOURCES:
                    if used := source.get(f"{field}KeyRef"):
                        yield Reference(
                            kind, used.get("name"), (used.get("key"),), used.get("optional", False)
                        )
        for source in container.get("envFrom") or ():
            for kind, field in _SOURCES:
                if used := source.get(f"{field}Ref"):
                    yield Reference(kind, used.get("name"), None, used.get("optional", False))
