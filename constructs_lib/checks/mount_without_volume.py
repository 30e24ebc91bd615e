"""The API server refuses a pod that mounts a volume which it lacks."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model
from constructs_lib.spec.errors import nearest


@rule("mount-without-volume", "Add the volume to the pod, or take the mount away.")
def check(model: Model) -> Iterator[Fault]:
    for ref, workload in model.workloads.items():
        volumes = {volume["name"] for volume in workload.pod.get("volumes", ())}
        volumes.update(
            each["metadata"]["name"] for each in workload.manifest["spec"].get("volumeClaimTemplates", ())
        )
        for container in workload.all_containers:
            for mount in container.get("volumeMounts", ()):
                if (name := mount["name"]) not in volumes:
                    yield Fault(
                        ref,
                        f"container `{container['name']}` mounts `{name}` at {mount['mountPath']}, "
                        f"but the pod has no such volume{nearest(name, volumes)}",
                    )
