"""The API server refuses a kind that its version lacks."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model
from constructs_lib.spec.errors import nearest

_KINDS = {
    "v1": """Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume
        PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service
        ServiceAccount""",
    "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
    "batch/v1": "CronJob Job",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
}
KINDS = {version: kinds.split() for version, kinds in _KINDS.items()}


@rule("unknown-kind", "Correct its `kind` or its `apiVersion`.")
def check(model: Model) -> Iterator[Fault]:
    for ref, manifest in model.objects.items():
        version = manifest["apiVersion"]
        if version in KINDS and ref.kind not in KINDS[version]:
            home = next((f"; {other} has one" for other, kinds in KINDS.items() if ref.kind in kinds), "")
            yield Fault(ref, f"{version} has no kind `{ref.kind}`{home or nearest(ref.kind, KINDS[version])}")
