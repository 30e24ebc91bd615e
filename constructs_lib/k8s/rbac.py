"""Rights: rules, and the roles and bindings that give them to a service account."""

from collections.abc import Iterable, Sequence
from typing import Literal

from constructs_lib.k8s.objects import manifest
from constructs_lib.k8s.types import Labels, Manifest, Rule

API = "rbac.authorization.k8s.io"

Verb = Literal[
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
    "approve",
    "attest",
    "bind",
    "escalate",
    "impersonate",
    "sign",
    "use",
    "*",
]

_GROUPS = {
    "apps": "controllerrevisions daemonsets deployments replicasets statefulsets",
    "autoscaling": "horizontalpodautoscalers",
    "batch": "cronjobs jobs",
    "coordination.k8s.io": "leases",
    "discovery.k8s.io": "endpointslices",
    "networking.k8s.io": "ingressclasses ingresses networkpolicies",
    "policy": "poddisruptionbudgets",
    "storage.k8s.io": "csidrivers csinodes storageclasses volumeattachments",
    "apiextensions.k8s.io": "customresourcedefinitions",
    API: "clusterrolebindings clusterroles rolebindings roles",
}
_GROUP_OF = {resource: group for group, resources in _GROUPS.items() for resource in resources.split()}


def allow(verbs: Sequence[Verb], *resources: str, names: Sequence[str] = ()) -> list[Rule]:
    """Rules for resources as kubectl names them: `pods`, `jobs`, `pods/log`, `cephclusters.ceph.rook.io`."""
    by_group: dict[str, list[str]] = {}
    for each in resources:
        qualified, slash, subresource = each.partition("/")
        resource, _, group = qualified.partition(".")
        by_group.setdefault(group or _GROUP_OF.get(resource, ""), []).append(resource + slash + subresource)
    return [rule(verbs, [group], members, names) for group, members in by_group.items()]


def rule(verbs: Sequence[str], groups: Sequence[str], resources: Sequence[str], names: Sequence[str]) -> Rule:
    result: Rule = {"apiGroups": list(groups), "resources": list(resources), "verbs": list(verbs)}
    if names:
        result["resourceNames"] = list(names)
    return result


def service_account(name: str, namespace: str, labels: Labels) -> Manifest:
    return manifest("v1", "ServiceAccount", name, namespace, labels)


def grant(
    account: str,
    namespace: str,
    rules: Iterable[Rule],
    labels: Labels,
    *,
    cluster: bool = False,
    name: str = "",
) -> tuple[Manifest, Manifest]:
    """A role with these rules, and its binding to the account."""
    kind = "ClusterRole" if cluster else "Role"
    # The namespace keeps apart the ClusterRoles of two copies of a chart.
    name = f"{namespace}:{name or account}" if cluster else name or account
    unique = list({str(each): each for each in rules}.values())
    subject = {"kind": "ServiceAccount", "name": account} | ({"namespace": namespace} if namespace else {})
    role = {"apiGroup": API, "kind": kind, "name": name}
    return (
        manifest(f"{API}/v1", kind, name, namespace, labels, rules=unique),
        manifest(f"{API}/v1", f"{kind}Binding", name, namespace, labels, roleRef=role, subjects=[subject]),
    )
