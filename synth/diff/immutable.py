"""Changes that the API server refuses to make to an object that exists."""

from collections.abc import Iterator
from itertools import islice

from constructs_lib.k8s.resources import amount
from synth.diff.fields import differences
from synth.diff.pairs import Comparison, Entry, Pair, at
from synth.diff.pods import is_hook

IMMUTABLE = {
    "Deployment": "spec.selector",
    "DaemonSet": "spec.selector",
    "ReplicaSet": "spec.selector",
    "StatefulSet": "spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy",
    "Job": "spec.selector spec.template spec.completionMode spec.podFailurePolicy",
    "Service": "spec.clusterIP",
    "PersistentVolumeClaim": (
        "spec.accessModes spec.storageClassName spec.volumeMode spec.selector spec.volumeName"
    ),
    "Secret": "type",
    "RoleBinding": "roleRef",
    "ClusterRoleBinding": "roleRef",
    "StorageClass": "provisioner parameters reclaimPolicy volumeBindingMode",
    "PriorityClass": "value preemptionPolicy",
    "RuntimeClass": "handler",
    "CustomResourceDefinition": "spec.scope",
}
DEFAULTS = {
    "spec.podManagementPolicy": "OrderedReady",
    "spec.completionMode": "NonIndexed",
    "spec.volumeMode": "Filesystem",
    "type": "Opaque",
    "reclaimPolicy": "Delete",
    "volumeBindingMode": "Immediate",
    "preemptionPolicy": "PreemptLowerPriority",
}
# The cluster chooses these, and keeps its choice when a manifest leaves them out.
_ASSIGNED = ("spec.clusterIP", "spec.volumeName")
_SIZE = "spec.resources.requests.storage"


def _refused(comparison: Comparison, pair: Pair) -> Iterator[str]:
    ref, old, new, was, now = pair
    if ref.kind == "Job" and was and now and (was.ref != now.ref or is_hook(now)):
        return
    for path in IMMUTABLE.get(ref.kind, "").split():
        before, after = (at(side, path) or DEFAULTS.get(path) for side in (old, new))
        if after is not None or path not in _ASSIGNED:
            yield from islice(differences(before, after, path), 5)
    if ref.kind == "PersistentVolumeClaim":
        before, after = at(old, _SIZE), at(new, _SIZE)
        if before and after and amount(str(after)) < amount(str(before)):
            yield f"~ {_SIZE}: {before} -> {after}, and a volume cannot shrink"
    if old.get("immutable") and (comparison.config.get(ref) or not new.get("immutable")):
        yield "~ it is marked `immutable`"


def rejected(comparison: Comparison) -> Iterator[Entry]:
    for pair in comparison.changed():
        if lines := list(_refused(comparison, pair)):
            yield Entry(pair.ref, lines)
