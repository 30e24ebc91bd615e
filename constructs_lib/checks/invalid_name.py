"""The API server refuses a name that its kind does not allow."""

import re
from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.k8s.names import DOMAIN, LABEL
from constructs_lib.model.objects import Model

_USUAL = DOMAIN, 253
# Other built-in kinds, such as Roles, take nearly any name.
_KINDS = {
    **dict.fromkeys(("ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim", "Ingress"), _USUAL),
    **dict.fromkeys(("Deployment", "DaemonSet", "Pod", "NetworkPolicy", "StorageClass"), _USUAL),
    **dict.fromkeys(("Namespace", "Service"), (LABEL, 63)),
    "Job": (DOMAIN, 63),
    "CronJob": (DOMAIN, 52),
    # A longer name is accepted, but then no pod is: one of their labels is the name with a hash.
    "StatefulSet": (LABEL, 52),
}


@rule("invalid-name", "Rename it.")
def check(model: Model) -> Iterator[Fault]:
    for ref, manifest in model.objects.items():
        allowed = _USUAL if "." in ref.kind else _KINDS.get(ref.kind)
        if allowed and "generateName" not in manifest["metadata"]:
            pattern, limit = allowed
            if len(ref.name) > limit:
                yield Fault(ref, f"has a name of {len(ref.name)} characters, but the limit is {limit}")
            elif not re.fullmatch(pattern, ref.name):
                inside = "`-`" if pattern == LABEL else "`-` or `.`"
                yield Fault(ref, f"needs a name of lower-case letters and digits, with only {inside} between")
