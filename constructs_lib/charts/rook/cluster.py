"""A Ceph cluster, with all that is in it."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from msgspec import Meta

from constructs_lib.charts.rook.object_storage import (
    BucketClass,
    CephObjectRealm,
    CephObjectStore,
    CephObjectStoreUser,
    CephObjectZone,
    CephObjectZoneGroup,
    ObjectBucketClaim,
)
from constructs_lib.charts.rook.resource import DaemonPlacement, Extensible, Option, Resource, as_text
from constructs_lib.charts.rook.storage import (
    CephBlockPool,
    CephClient,
    CephFilesystem,
    CephNFS,
    CephRBDMirror,
)
from constructs_lib.k8s import resources
from constructs_lib.k8s.names import AbsolutePath, DnsLabel, DnsName, Image, Network, Word
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.resources import Requirements
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cloud import Line
from constructs_lib.spec.errors import Problem, not_among, within
from constructs_lib.spec.struct import repeats

_REQUESTS = {"mon": ("500m", "1Gi"), "mgr": ("500m", "512Mi"), "osd": ("1", "4Gi")}
_CONTENTS = (
    "block_pools filesystems nfs rbd_mirrors clients object_realms object_zone_groups object_zones "
    "object_stores object_store_users"
)
# The list, its field, and the list whose item that names.
_REFERENCES = (
    ("object_zone_groups", "realm", "object_realms"),
    ("object_zones", "zone_group", "object_zone_groups"),
    ("object_stores", "zone", "object_zones"),
    ("object_store_users", "store", "object_stores"),
    ("bucket_classes", "store", "object_stores"),
    ("bucket_claims", "storage_class", "bucket_classes"),
)


class StorageNode(Extensible):
    """A node whose disks become OSDs. Rook takes only those that are blank."""

    name: Word
    """Its label `kubernetes.io/hostname`."""
    devices: list[Line] = []
    """Names such as `sdb`, or paths under `/dev/disk`."""
    device_filter: Line | None = None
    """A regular expression over the disks' names."""

    def problems(self) -> Iterator[Problem]:
        if self.devices and self.device_filter:
            yield Problem(("device_filter",), "contradicts `devices`; give one of the two")

    def typed(self) -> Json:
        devices = [{"name": each} for each in self.devices]
        return present(name=self.name, devices=devices, deviceFilter=self.device_filter)


class CephCluster(Extensible):
    """A cluster in a namespace of its own. It claims only the disks that are named."""

    namespace: DnsLabel | None = None
    """By default the operator's."""
    name: DnsName | None = None
    """By default that of its namespace."""
    create: bool = True
    """False is for a CephCluster that is declared elsewhere. It still gets its accounts and contents."""
    image: Image = "quay.io/ceph/ceph:v20.2.4"
    """Changing it upgrades Ceph. This default never changes."""
    data_folder: AbsolutePath | None = None
    """For the monitors' data: `/var/lib/rook`, or outside `rook-ceph` `/var/lib/rook-<namespace>`."""
    mons: Annotated[int, Meta(ge=1, le=9)] = 3
    mgrs: Annotated[int, Meta(ge=1, le=5)] = 2
    dashboard: bool = False
    host_network: bool = False
    public_networks: list[Network] = []
    """With `host_network`, where clients reach the daemons."""
    cluster_networks: list[Network] = []
    """With `host_network`, where OSDs copy data to each other."""
    nodes: list[StorageNode] = []
    all_nodes: bool = False
    """Look for disks on every node that the placement allows."""
    device_filter: Line | None = None
    """A regular expression over the disks' names, for the nodes that name none."""
    all_devices: bool = False
    """Take every blank disk of those nodes."""
    encrypted: bool = False
    """Make new OSDs on dm-crypt."""
    conf: Mapping[Line, Mapping[Word, Option]] = {}
    """Ceph's options, by `global`, a kind of daemon, or one daemon."""
    placement: Mapping[
        Literal["all", "mon", "arbiter", "mgr", "osd", "prepareosd", "cleanup"], DaemonPlacement
    ] = {}
    resources: Mapping[Word, Requirements] = {}
    """By daemon, over the default requests of `mon`, `mgr` and `osd`."""
    block_pools: list[CephBlockPool] = []
    filesystems: list[CephFilesystem] = []
    nfs: list[CephNFS] = []
    rbd_mirrors: list[CephRBDMirror] = []
    clients: list[CephClient] = []
    object_realms: list[CephObjectRealm] = []
    object_zone_groups: list[CephObjectZoneGroup] = []
    object_zones: list[CephObjectZone] = []
    object_stores: list[CephObjectStore] = []
    object_store_users: list[CephObjectStoreUser] = []
    bucket_classes: list[BucketClass] = []
    bucket_claims: list[ObjectBucketClaim] = []

    @property
    def contents(self) -> list[Resource | CephBlockPool]:
        """Its resources in Rook's own API group."""
        return [each for field in _CONTENTS.split() for each in getattr(self, field)]

    def folder(self, namespace: str) -> str:
        return self.data_folder or "/var/lib/rook" + ("" if namespace == "rook-ceph" else f"-{namespace}")

    def problems(self) -> Iterator[Problem]:
        for field in ("nodes", "bucket_classes", *_CONTENTS.split()):
            yield from repeats([each.name for each in getattr(self, field)], field, "name")
        for field, key, target in _REFERENCES:
            names = [each.name for each in getattr(self, target)]
            for index, each in enumerate(getattr(self, field)):
                if getattr(each, key) not in (None, *names):
                    yield Problem(
                        (field, index, key), not_among(getattr(each, key), names, f"name in `{target}`")
                    )
        if not self.create and self.body() != CephCluster().body():
            yield Problem(("create",), "is false, so the cluster's own settings have no effect")
        if self.all_nodes and self.nodes:
            yield Problem(("nodes",), "Rook ignores them with `all_nodes`; give one of the two")
        if self.all_devices and (self.device_filter or any(n.devices or n.device_filter for n in self.nodes)):
            yield Problem(("all_devices",), "would take disks besides those that are named")
        if (self.all_devices or self.device_filter) and not (self.all_nodes or self.nodes):
            yield Problem((), "chooses disks but no node; give `nodes` or `all_nodes`")
        if (self.public_networks or self.cluster_networks) and not self.host_network:
            yield Problem((), "`public_networks` and `cluster_networks` need `host_network`")

    def typed(self) -> Json:
        ranges = present(public=self.public_networks, cluster=self.cluster_networks)
        needs = {
            name: {"requests": {"cpu": cpu, "memory": memory}} for name, (cpu, memory) in _REQUESTS.items()
        }
        for name, wanted in self.resources.items():
            with within("resources", name):
                needs[name] = resources.merged(needs.get(name, {}), wanted)
        return present(
            cephVersion={"image": self.image},
            mon={"count": self.mons},
            mgr={"count": self.mgrs},
            dashboard={"enabled": self.dashboard, "ssl": True},
            network=present(provider="host", addressRanges=ranges) if self.host_network else None,
            storage=present(
                useAllNodes=self.all_nodes,
                useAllDevices=self.all_devices,
                deviceFilter=self.device_filter,
                nodes=[each.body() for each in self.nodes],
                config={"encryptedDevice": "true"} if self.encrypted else None,
            ),
            # Kernels before 7.0 cannot mount with the newer type of key.
            security={"cephx": {"csi": {"keyType": "aes"}}},
            disruptionManagement={"managePodBudgets": True},
            priorityClassNames={
                "mon": "system-node-critical",
                "osd": "system-node-critical",
                "mgr": "system-cluster-critical",
            },
            cephConfig={who: as_text(options) for who, options in self.conf.items()},
            placement=self.placement,
            resources=needs,
        )
