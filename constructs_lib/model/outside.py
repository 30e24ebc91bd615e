"""What the manifests refer to and do not hold: the cluster must already have it."""

from collections.abc import Iterator
from typing import NamedTuple

from constructs_lib.k8s.names import CREATES_CONFIG, plain_name
from constructs_lib.model.objects import Model
from constructs_lib.model.ref import Ref

_ON_EVERY_CLUSTER = {
    *(Ref("Namespace", "", name) for name in ("default", "kube-system", "kube-public")),
    *(Ref("PriorityClass", "", name) for name in ("system-node-critical", "system-cluster-critical")),
    *(Ref("ClusterRole", "", name) for name in ("cluster-admin", "admin", "edit", "view")),
}


class Prerequisite(NamedTuple):
    ref: Ref
    keys: list[str]
    users: list[Ref]


def _uses(model: Model) -> Iterator[tuple[Ref, str, Ref]]:
    """Every reference, as what it names, the key in that, and who makes it."""
    for user, workload in model.workloads.items():
        for each in workload.references:
            namespace = "" if each.kind.endswith("Class") else user.namespace
            for key in each.keys or ("",):
                yield Ref(each.kind, namespace, each.name), key, user
        if workload.account.name != "default":
            yield workload.account, "", user
        for wait in workload.waits:
            if wait.kind != "Job" and (wait.name or wait.labels) and not model.providers(wait):
                yield (
                    Ref(wait.kind, wait.namespace, wait.name or ",".join(map("=".join, wait.labels))),
                    "",
                    user,
                )
    for user, manifest in model.objects.items():
        spec = manifest.get("spec", {})
        if user.namespace:
            yield Ref("Namespace", "", user.namespace), "", user
        if "." in user.kind:
            yield Ref("CustomResourceDefinition", "", user.kind), "", user
        if user.kind.endswith("RoleBinding") and (role := manifest.get("roleRef")):
            yield Ref(role["kind"], user.namespace if role["kind"] == "Role" else "", role["name"]), "", user
        if user.kind in ("PersistentVolumeClaim", "StatefulSet"):
            for claim in spec.get("volumeClaimTemplates", [manifest]):
                if name := claim.get("spec", {}).get("storageClassName"):
                    yield Ref("StorageClass", "", name), "", user
        if user.kind == "Ingress":
            for name in filter(None, (each.get("secretName") for each in spec.get("tls", ()))):
                yield Ref("Secret", user.namespace, name), "", user


def prerequisites(model: Model) -> list[Prerequisite]:
    present = {*model.objects, *model.generated, *_ON_EVERY_CLUSTER}
    for ref, workload in model.workloads.items():
        if name := workload.manifest["metadata"].get("annotations", {}).get(CREATES_CONFIG):
            present.add(Ref("ConfigMap", ref.namespace, name))
    for ref, definition in model.of_kind("CustomResourceDefinition"):
        spec = definition.get("spec", {})
        present.add(ref._replace(name=f"{spec.get('names', {}).get('kind')}.{spec.get('group')}"))
    found: dict[Ref, tuple[set[str], set[Ref]]] = {}
    for ref, key, user in _uses(model):
        if ref not in present and not (ref.name.startswith("system:") or ref.name == "kube-root-ca.crt"):
            keys, users = found.setdefault(ref, (set(), set()))
            keys.add(key)
            users.add(user._replace(name=plain_name(model.objects[user])))
    return [Prerequisite(ref, sorted(found[ref][0] - {""}), sorted(found[ref][1])) for ref in sorted(found)]
