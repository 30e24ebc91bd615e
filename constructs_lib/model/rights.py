"""What RBAC lets a subject do, by the rules of the API server's authorizer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, get_args

from constructs_lib.k8s.labels import selects
from constructs_lib.k8s.objects import CLUSTER_SCOPED
from constructs_lib.k8s.rbac import Verb, allow
from constructs_lib.k8s.types import Manifest, Rule
from constructs_lib.model.ref import Ref
from constructs_lib.spec.errors import not_among

EVERYTHING: list[Rule] = [
    {"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]},
    {"nonResourceURLs": ["*"], "verbs": ["*"]},
]
_CORE = """* bindings configmaps endpoints events limitranges namespaces nodes persistentvolumeclaims
    persistentvolumes pods podtemplates replicationcontrollers resourcequotas secrets serviceaccounts
    services""".split()  # noqa: SIM905
_CLUSTER_SCOPED = {kind.lower() for kind in CLUSTER_SCOPED} | {"csinode", "volumeattachment"}


class Request(NamedTuple):
    verb: str
    group: str
    resource: str
    """With its subresource, as in `pods/exec`, or a URL path that starts with `/`."""
    namespace: str
    """Empty for the whole cluster."""
    name: str = ""

    @classmethod
    def of(cls, verb: str, resource: str, namespace: str, name: str) -> "Request":
        """A misspelt verb or resource is refused, since a test that it is denied could never fail."""
        if verb not in get_args(Verb):
            raise ValueError(not_among(verb, get_args(Verb), "verb"))
        if resource.startswith("/"):
            return cls(verb, "", resource, "")
        [rule] = allow([], resource)
        [group], [resource] = rule["apiGroups"], rule["resources"]
        plural = resource.partition("/")[0]
        if not group and plural not in _CORE:
            raise ValueError(f"{not_among(plural, _CORE, 'resource')}; or name its group, as in `jobs.batch`")
        whole_cluster = (
            plural.removesuffix("s") in _CLUSTER_SCOPED or plural.removesuffix("es") in _CLUSTER_SCOPED
        )
        # The API server takes a request for one Namespace as made inside that namespace.
        scope = name if plural == "namespaces" else "" if whole_cluster else namespace
        return cls(verb, group, resource, scope, name)

    def __str__(self) -> str:
        resource, slash, sub = self.resource.partition("/")
        what = resource + (f".{self.group}" if self.group else "") + slash + sub
        named = f" `{self.name}`" if self.name else ""
        return f"{self.verb} {what}{named} in {self.namespace or 'the whole cluster'}"


class Grant(NamedTuple):
    role: Ref
    namespace: str
    """Where it holds. Empty for the whole cluster."""
    rules: list[Rule] | None
    """None if the role is not among the manifests."""


def rule_allows(rule: Rule, request: Request) -> bool:
    if request.verb not in rule["verbs"] and "*" not in rule["verbs"]:
        return False
    if request.resource.startswith("/"):
        return any(
            url == request.resource or (url.endswith("*") and request.resource.startswith(url.rstrip("*")))
            for url in rule.get("nonResourceURLs", ())
        )
    _, slash, sub = request.resource.partition("/")
    names = rule.get("resourceNames")
    return (
        not {"*", request.group}.isdisjoint(rule.get("apiGroups", ()))
        and not {"*", request.resource, f"*{slash}{sub}"}.isdisjoint(rule.get("resources", ()))
        and (not names or request.name in names)
    )


def allows(grants: Iterable[Grant], request: Request) -> bool | None:
    """None when the answer depends on a role that is not among the manifests."""
    answer: bool | None = False
    for grant in grants:
        if grant.namespace in ("", request.namespace):
            if grant.rules is None:
                answer = None
            elif any(rule_allows(rule, request) for rule in grant.rules):
                return True
    return answer


class Rights:
    def __init__(self, objects: Mapping[Ref, Manifest]) -> None:
        self._objects = objects
        self.by_subject: dict[Ref, list[Grant]] = defaultdict(list)
        for ref, binding in objects.items():
            if ref.kind in ("RoleBinding", "ClusterRoleBinding") and (named := binding.get("roleRef")):
                role = Ref(named["kind"], ref.namespace if named["kind"] == "Role" else "", named["name"])
                grant = Grant(role, ref.namespace, self._rules(role, set()))
                for subject in binding.get("subjects", ()):
                    home = subject.get("namespace") or ref.namespace
                    namespace = home if subject["kind"] == "ServiceAccount" else ""
                    self.by_subject[Ref(subject["kind"], namespace, subject["name"])].append(grant)

    def of(self, subject: Ref) -> Iterator[Grant]:
        """A subject's own grants, and those that a service account has as a user and through its groups."""
        yield from self.by_subject.get(subject, ())
        if subject.kind == "ServiceAccount":
            for kind, name in (
                ("User", f"system:serviceaccount:{subject.namespace}:{subject.name}"),
                ("Group", f"system:serviceaccounts:{subject.namespace}"),
                ("Group", "system:serviceaccounts"),
                ("Group", "system:authenticated"),
            ):
                yield from self.by_subject.get(Ref(kind, "", name), ())

    def _rules(self, role: Ref, seen: set[Ref]) -> list[Rule] | None:
        if role not in self._objects:
            return EVERYTHING if role == ("ClusterRole", "", "cluster-admin") else None
        manifest: Mapping[str, Any] = self._objects[role]
        if "aggregationRule" not in manifest:
            return self._objects[role].get("rules", [])
        seen.add(role)
        return [
            rule
            for selector in manifest["aggregationRule"].get("clusterRoleSelectors", ())
            for ref, other in self._objects.items()
            if ref.kind == "ClusterRole" and ref not in seen
            if selects(selector, other["metadata"].get("labels", {}))
            for rule in self._rules(ref, seen) or ()
        ]
