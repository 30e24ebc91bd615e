"""Rook's service accounts, and what each may do."""

from collections.abc import Iterator

from constructs_lib.charts.rook.crds import CEPH_KINDS, plural
from constructs_lib.k8s.objects import manifest
from constructs_lib.k8s.operated import ACCOUNTS
from constructs_lib.k8s.rbac import API, Verb, allow, grant, rule, service_account
from constructs_lib.k8s.types import Labels, Manifest, Rule

OPERATOR, COSI = "rook-ceph-system", "objectstorage-provisioner"

_READ: list[Verb] = ["get", "list", "watch"]
_MANAGE: list[Verb] = [*_READ, "create", "update", "delete"]
_PATCH: list[Verb] = [*_MANAGE, "patch"]
_SWEEP: list[Verb] = [*_MANAGE, "deletecollection"]
_BY_NAME: list[Verb] = ["get", "create", "update", "delete"]


def _of(group: str, resources: str, *subresources: str) -> list[str]:
    suffixes = [f"/{each}" for each in subresources] or [""]
    return [f"{each}.{group}{suffix}" for suffix in suffixes for each in resources.split()]


def _ceph(*subresources: str, but: tuple[str, ...] = ()) -> list[str]:
    kinds = " ".join(plural(each) for each in CEPH_KINDS if each not in but)
    return _of("ceph.rook.io", kinds, *subresources)


def _across(verbs: list[Verb], groups: list[str], resources: str) -> list[Rule]:
    return [rule(verbs, groups, resources.split(), ())]


_EVENTS = allow(["create", "patch", "update"], "events.events.k8s.io")
_BUCKETS = ("objectstorage.k8s.io", "buckets bucketaccesses bucketclaims bucketaccessclasses")

_OPERATOR_CLUSTER_ROLES = {
    "rook-ceph-global": [
        *allow(_READ, "pods", "nodes", "secrets", "configmaps", "storageclasses"),
        *_across(
            _PATCH,
            ["", "discovery.k8s.io"],
            "events persistentvolumes persistentvolumeclaims endpoints services "
            "endpointslices endpointslices/restricted",
        ),
        *_EVENTS,
        *allow(_SWEEP, "jobs", "cronjobs"),
        *_across(_SWEEP, ["policy", "apps", "extensions"], "poddisruptionbudgets deployments replicasets"),
        *allow([*_READ, "update"], *_ceph()),
        *allow(["update"], *_ceph("status", "finalizers", but=("CephCOSIDriver",)), "deployments/finalizers"),
        *allow(
            _MANAGE, "machinedisruptionbudgets.healthchecking.openshift.io", "machines.machine.openshift.io"
        ),
        *allow(_BY_NAME, "csidrivers"),
        *allow(["get"], "network-attachment-definitions.k8s.cni.cncf.io"),
    ],
    "rook-ceph-object-bucket": [
        *allow(_BY_NAME, "secrets", "configmaps"),
        *allow(["get"], "storageclasses"),
        *allow([*_READ, "update"], "objectbucketclaims.objectbucket.io"),
        *allow(_MANAGE, "objectbuckets.objectbucket.io"),
        *allow(
            ["update"], *_of("objectbucket.io", "objectbucketclaims objectbuckets", "status", "finalizers")
        ),
    ],
    OPERATOR: [
        *allow(["get", "list"], "pods", "pods/log"),
        *allow(["create"], "pods/exec"),
        *allow(_SWEEP, "networkfences.csiaddons.openshift.io"),
        *allow(["get"], "customresourcedefinitions"),
        *allow(_MANAGE, *_of("csi.ceph.io", "cephconnections clientprofiles operatorconfigs drivers")),
    ],
}
_OPERATOR_ROLE = [
    *allow(_PATCH, "pods", "configmaps", "services"),
    *_across(_SWEEP, ["apps", "extensions"], "daemonsets statefulsets deployments"),
    *allow(["delete"], "cronjobs"),
    *allow(["get", "create", "delete"], *_of("cert-manager.io", "certificates issuers")),
    *allow(["get", "create"], "serviceexports.multicluster.x-k8s.io"),
]
_COSI_ROLE = [
    *allow(_MANAGE, *_of(*_BUCKETS), *_of(*_BUCKETS, "status"), "leases"),
    *allow(_BY_NAME, "secrets", "events"),
    *_EVENTS,
]
_SHARED_CLUSTER_ROLES = {
    "rook-ceph-cluster-mgmt": _across(
        _PATCH, ["", "apps", "extensions"], "secrets pods pods/log services configmaps deployments daemonsets"
    ),
    "rook-ceph-mgr-cluster": [
        *allow(_READ, "configmaps", "nodes", "persistentvolumes", "storageclasses"),
        *allow([*_READ, "create", "patch"], "events"),
        *_EVENTS,
    ],
    "rook-ceph-mgr-system": allow(_READ, "configmaps"),
    "rook-ceph-osd": allow(["get", "list"], "nodes"),
}
_DAEMON_ROLES = {
    "rook-ceph-cmd-reporter": allow(_MANAGE, "pods", "configmaps"),
    "rook-ceph-mgr": [
        *allow(_MANAGE, "pods", "pods/log", "services", "jobs"),
        *allow(_PATCH, *_ceph(but=("CephObjectStoreAccount",)), "cephclusters.ceph.rook.io/finalizers"),
        *allow(["patch", "delete"], "deployments", "deployments/scale"),
        *allow(["delete"], "persistentvolumeclaims"),
    ],
    "rook-ceph-osd": [
        *allow(["get", "update"], "secrets"),
        *allow(_MANAGE, "configmaps"),
        *allow([*_BY_NAME, "list"], "cephclusters.ceph.rook.io", "cephclusters.ceph.rook.io/finalizers"),
    ],
    "rook-ceph-purge-osd": [
        *allow(["get"], "configmaps"),
        *allow(["get", "delete"], "deployments"),
        *allow(["get", "list", "delete"], "jobs"),
        *allow(["get", "list", "update", "delete"], "persistentvolumeclaims"),
    ],
}


class Rights:
    """The RBAC objects of the operator in one namespace."""

    def __init__(self, namespace: str, labels: Labels) -> None:
        self.namespace, self.labels = namespace, labels

    def of_operator(self) -> Iterator[Manifest]:
        """All but its own service account, which comes with its pod."""
        here = self.namespace
        yield from grant(OPERATOR, here, _OPERATOR_ROLE, self.labels)
        for name, rules in _OPERATOR_CLUSTER_ROLES.items():
            yield self._cluster_role(name, rules)
            yield self._bind(name, (here, OPERATOR))
        yield service_account(COSI, here, self.labels)
        yield self._cluster_role(f"{COSI}-role", _COSI_ROLE)
        yield self._bind(f"{COSI}-role", (here, COSI), suffix="-binding")

    def of_all_clusters(self) -> Iterator[Manifest]:
        return (self._cluster_role(name, rules) for name, rules in _SHARED_CLUSTER_ROLES.items())

    def of_cluster(self, there: str) -> Iterator[Manifest]:
        yield from (service_account(name, there, self.labels) for name in ACCOUNTS)
        for name, rules in _DAEMON_ROLES.items():
            yield from grant(name, there, rules, self.labels)
        yield self._bind("rook-ceph-cluster-mgmt", (self.namespace, OPERATOR), within=there)
        suffix, mgr = "" if there == self.namespace else f":{there}", (there, "rook-ceph-mgr")
        yield self._bind("rook-ceph-mgr-system", mgr, within=self.namespace, suffix=suffix)
        yield self._bind("rook-ceph-mgr-cluster", mgr, suffix=suffix)
        yield self._bind("rook-ceph-osd", (there, "rook-ceph-osd"), suffix=suffix)

    def _unique(self, name: str) -> str:
        """Rook's own names in `rook-ceph`, so as to apply over its files. Two operators never clash."""
        return name if self.namespace == "rook-ceph" else f"{self.namespace}:{name}"

    def _cluster_role(self, name: str, rules: list[Rule]) -> Manifest:
        return manifest(f"{API}/v1", "ClusterRole", self._unique(name), "", self.labels, rules=rules)

    def _bind(self, role: str, account: tuple[str, str], *, within: str = "", suffix: str = "") -> Manifest:
        """Give an account a ClusterRole, in one namespace or in all."""
        return manifest(
            f"{API}/v1",
            "RoleBinding" if within else "ClusterRoleBinding",
            self._unique(role) + suffix,
            within,
            self.labels,
            roleRef={"apiGroup": API, "kind": "ClusterRole", "name": self._unique(role)},
            subjects=[{"kind": "ServiceAccount", "name": account[1], "namespace": account[0]}],
        )
