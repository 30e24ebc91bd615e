"""A missing key stops a pod from starting, or puts an empty folder where its file should be."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model
from constructs_lib.model.ref import Ref
from constructs_lib.model.references import sources
from constructs_lib.model.workload import Workload
from constructs_lib.spec.errors import nearest


def _keys(model: Model, holder: Ref) -> dict[str, str] | None:
    """None where they cannot be known: outside the manifests, or in a Secret that the cluster fills."""
    if holder not in model.objects or holder in model.generated:
        return None
    keys = model.files(holder)
    filled_later = not keys or model.objects[holder].get("type") == "kubernetes.io/service-account-token"
    return None if holder.kind == "Secret" and filled_later else keys


def _by_name(model: Model, workload: Workload) -> Iterator[str]:
    for each in workload.references:
        keys = _keys(model, Ref(each.kind, workload.namespace, each.name))
        for key in each.keys or ():
            if keys is not None and key not in keys:
                yield f"needs the key `{key}`, which {each.kind} {each.name} lacks{nearest(key, keys)}"


def _by_sub_path(model: Model, workload: Workload) -> Iterator[str]:
    volumes = {volume["name"]: volume for volume in workload.pod.get("volumes", ())}
    for mount in (mount for each in workload.all_containers for mount in each.get("volumeMounts", ())):
        wanted = mount.get("subPath")
        if not wanted or not (filling := sources(volumes.get(mount["name"], {}))):
            continue
        known = [
            each.items or _keys(model, Ref(each.kind, workload.namespace, each.name)) for each in filling
        ]
        paths = [path for keys in known for path in keys or ()]
        if None not in known and not any(f"{path}/".startswith(f"{wanted}/") for path in paths):
            holders = " or ".join(f"{each.kind} {each.name}" for each in filling)
            yield (
                f"{mount['mountPath']} would be an empty folder: it mounts `{wanted}`, "
                f"which is not in {holders}{nearest(wanted, paths)}"
            )


@rule("missing-key", "Add the key, or correct its name where the pod asks for it.")
def check(model: Model) -> Iterator[Fault]:
    for ref, workload in model.workloads.items():
        for message in (*_by_name(model, workload), *_by_sub_path(model, workload)):
            yield Fault(ref, message)
