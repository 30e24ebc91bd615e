from collections.abc import Iterator
from typing import Annotated, ClassVar

from msgspec import Meta

from constructs_lib.k8s import rbac
from constructs_lib.k8s.names import JOB, VERSION, plain_name
from constructs_lib.k8s.objects import KEEP, is_kept
from constructs_lib.k8s.pods import pod_template
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.mixin import PodMixin, Siblings
from constructs_lib.model.rights import Request
from constructs_lib.spec.errors import Problem, refuse
from constructs_lib.spec.struct import text

Resource = Annotated[
    str,
    text(r"(\*|[a-z0-9][-a-z0-9]*)(\.[-a-z0-9.]+)?(/[-a-z*]+)?", "a resource in lower case, such as `pods`"),
]


class Rbac(PodMixin):
    """Adds a rule to the workload's Role, and mounts its token.

    A workload without a service account gets one, with its Role and binding. Roles that other libraries made
    stay as they are: the rule goes into a Role of its own.
    """

    survives_patches: ClassVar[bool] = True

    resources: Annotated[list[Resource], Meta(min_length=1)]
    """As kubectl names them: `pods`, `deployments`, `pods/log`, `cephclusters.ceph.rook.io`."""
    verbs: Annotated[list[rbac.Verb], Meta(min_length=1)]
    api_groups: list[Annotated[str, text(r"(?!v\d)[-a-z0-9.*]*", "an API group, with no version")]] = []
    """By default each resource's own."""
    resource_names: list[str] = []
    """Only the objects of these names."""
    cluster: bool = False
    """In every namespace, and on cluster-scoped resources, through a ClusterRole."""

    def problems(self) -> Iterator[Problem]:
        for index, resource in enumerate(self.resources):
            try:
                if not self.api_groups:
                    Request.of("get", resource, "", "")
            except ValueError as error:
                yield Problem(("resources", index), str(error))
            if self.api_groups and "." in resource:
                yield Problem(("resources", index), f"`{resource}` names its group, and so does `api_groups`")
            if (
                resource.partition("/")[0] in ("nodes", "persistentvolumes", "storageclasses")
                and not self.cluster
            ):
                yield Problem(
                    ("resources", index), f"`{resource}` is in no namespace, so it needs `cluster: true`"
                )

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        metadata, template = manifest["metadata"], pod_template(manifest)
        assert template
        pod, namespace = template["spec"], metadata.get("namespace", "")
        if self.cluster and not namespace:
            raise refuse("has no namespace, which a ClusterRoleBinding must name; give its chart one")
        labels = {
            key: value for key, value in metadata.get("labels", {}).items() if key not in (JOB, VERSION)
        }

        def add(sibling: Manifest) -> Manifest:
            if is_kept(manifest):
                sibling["metadata"]["annotations"] = dict(KEEP)
            return siblings.add(sibling)

        account = pod.get("serviceAccountName") or str(pod.get("serviceAccount", "default"))
        if account == "default":
            account = pod["serviceAccountName"] = plain_name(manifest)
            if not siblings.find("ServiceAccount", account):
                add(rbac.service_account(account, namespace, labels))
        pod["automountServiceAccountToken"] = True

        role, binding = rbac.grant(account, namespace, [], labels, cluster=self.cluster)
        if not _is_ours(role, binding, account, siblings):
            role, binding = rbac.grant(
                account, namespace, [], labels, cluster=self.cluster, name=f"{account}-added"
            )
        if found := siblings.find(role["kind"], role["metadata"]["name"]):
            role = found
        else:
            add(role)
            add(binding)
        if self.api_groups:
            rules = [rbac.rule(self.verbs, self.api_groups, self.resources, self.resource_names)]
        else:
            rules = rbac.allow(self.verbs, *self.resources, names=self.resource_names)
        role["rules"] = [
            *role.get("rules", ()),
            *(each for each in rules if each not in role.get("rules", ())),
        ]


def _is_ours(role: Manifest, binding: Manifest, account: str, siblings: Siblings) -> bool:
    """Whether the Role that is named after the account is free, or gives its rights to that account alone."""
    name = role["metadata"]["name"]
    bound = siblings.find(binding["kind"], name)
    if bound is None:
        return bool(siblings.find("ServiceAccount", account)) and not siblings.find(role["kind"], name)
    same = (bound.get("roleRef"), bound.get("subjects")) == (binding["roleRef"], binding["subjects"])
    return same and bool(siblings.find(role["kind"], name))
