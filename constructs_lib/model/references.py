"""The other objects that a pod names."""

from collections.abc import Iterator
from typing import NamedTuple

from constructs_lib.k8s.pods import Reference, containers, references
from constructs_lib.k8s.types import Json, PodSpec


class Source(NamedTuple):
    """A ConfigMap or Secret that fills a volume."""

    kind: str
    name: str
    items: dict[str, str]
    """Keys by their path in the volume. Empty when every key is a file of its own name."""


def sources(volume: Json) -> list[Source]:
    return [
        Source(
            kind,
            source.get("name") or source.get("secretName", ""),
            {item["path"]: item["key"] for item in source.get("items", ())},
        )
        for part in (volume["projected"].get("sources", ()) if "projected" in volume else (volume,))
        for field, kind in (("configMap", "ConfigMap"), ("secret", "Secret"))
        if (source := part.get(field))
    ]


def needed(pod: PodSpec) -> Iterator[Reference]:
    """What must exist before the pod starts. The kubelet passes over a volume that nothing mounts."""
    mounted = {mount["name"] for each in containers(pod) for mount in each.get("volumeMounts", ())}
    volumes = pod.get("volumes", [])
    used = pod.copy()
    used["volumes"] = [volume for volume in volumes if volume["name"] in mounted]
    yield from (each for each in references(used) if each.name and not each.optional)
    for kind, name in (
        *(
            ("PersistentVolumeClaim", each.get("persistentVolumeClaim", {}).get("claimName"))
            for each in volumes
        ),
        *(("Secret", each.get("name")) for each in pod.get("imagePullSecrets", ())),
        ("PriorityClass", pod.get("priorityClassName")),
        ("RuntimeClass", pod.get("runtimeClassName")),
    ):
        if name:
            yield Reference(kind, name, None, False)
