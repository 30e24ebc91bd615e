"""The settings of the ceph-osd chart."""

import ipaddress
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Literal

from msgspec import Meta

from constructs_lib.charts.ceph_osd.conf import CephConf, reserved_options
from constructs_lib.k8s.components import Daemon, Job, Positive
from constructs_lib.k8s.names import DnsLabel, DnsName, Word
from constructs_lib.k8s.resources import Requirements
from constructs_lib.openstack.cloud import Uuid
from constructs_lib.spec.errors import FieldPath, Problem
from constructs_lib.spec.struct import Spec, repeats, text

Device = Annotated[str, text(r"/dev(/\w[-\w.:+=@#]*)+", "a device's path under /dev")]
Monitor = Annotated[
    str,
    text(
        r"[-\w.]+(:\d{1,5})?|\[[0-9a-fA-F:.]+\](:\d{1,5})?|[0-9a-fA-F.]*(:[0-9a-fA-F.]*){2,7}",
        "a host name or an address, with an optional port",
    ),
]
Bucket = Literal["chassis", "row", "pdu", "pod", "room", "datacenter", "zone", "region", "root"]


class Disk(Spec):
    """A disk whose metadata lives on a faster device."""

    path: Device
    db: Device | None = None
    """A partition or logical volume for this disk's DB and WAL alone. It must be blank when the disk is."""


class OsdGroup(Spec):
    """Hosts that have the same disks. Each device makes one DaemonSet."""

    name: Word
    hosts: Annotated[list[Word], Meta(min_length=1)]
    """Values of the label `kubernetes.io/hostname`. Taking a host out stops its OSDs at once."""
    devices: Annotated[Sequence[Device | Disk], Meta(min_length=1)]
    """Each is activated if it holds an OSD of this cluster, and formatted if it is blank."""
    rack: Word | None = None
    """The CRUSH rack of a new host."""
    crush_location: Mapping[Bucket, Word] = {}
    """Other buckets of a new host. The root is `default`."""
    device_class: Word | None = None
    """The class of a new OSD. Without it, Ceph chooses `hdd` or `ssd`."""
    encrypted: bool = False
    """Make new OSDs on LVM and dm-crypt, with their keys in the monitors."""
    conf: CephConf = {}
    """Options for this group, over the chart's."""
    resources: Requirements | None = None
    """Replaces `osd.resources` for this group."""

    @property
    def disks(self) -> list[Disk]:
        return [Disk(path=each) if isinstance(each, str) else each for each in self.devices]

    @property
    def location(self) -> dict[str, str]:
        buckets = {str(kind): name for kind, name in self.crush_location.items()}
        return {"root": "default", **buckets, **({"rack": self.rack} if self.rack else {})}

    def problems(self) -> Iterator[Problem]:
        return reserved_options(self.conf)


class PostApply(Job):
    """The Job that restarts out-of-date OSDs. It exists only with the `OnDelete` strategy."""

    failure_domain: Word = "rack"
    """The type of CRUSH bucket that restarts at once. An OSD outside any restarts with its host."""
    timeout: Positive = 1800
    """Seconds to wait for a domain, or for the cluster to be clean, before the Job stops and says why."""
    call_timeout: Positive = 60
    """Seconds that the monitors and the mgr have to answer a command."""
    user: Word = "client.osd-restart"
    """Its cephx user."""
    keyring_secret: DnsName = "ceph-osd-restart-keyring"
    """The Secret with that user's keyring, under the key `ceph.keyring`."""


class CephOsdSpec(Spec):
    """OSDs that join the monitors of an existing cluster. Without `groups` there are none."""

    namespace: DnsLabel | None = None
    """Replaces the cloud's namespace."""
    fsid: Uuid | None = None
    """The cluster's id, as `ceph fsid` prints it. Needed with `groups`."""
    mon_hosts: list[Monitor] = []
    """The monitors. Needed with `groups`."""
    public_network: str | None = None
    """The subnets on which OSDs serve clients, joined by commas. Without it, the way to the monitors."""
    cluster_network: str | None = None
    """The subnets on which OSDs copy data to each other. Without it, the public network."""
    groups: list[OsdGroup] = []
    conf: CephConf = {}
    """Options of ceph.conf, by section."""
    bootstrap_keyring_secret: DnsName = "ceph-bootstrap-osd-keyring"
    """The Secret with the keyring of `client.bootstrap-osd`, under the key `ceph.keyring`."""
    osd: Daemon = Daemon()
    """The OSD pods. Their strategy is `OnDelete`."""
    post_apply: PostApply = PostApply()

    @property
    def ip_versions(self) -> dict[FieldPath, int]:
        """The IP version of each address and subnet."""
        found: dict[FieldPath, int | None] = {}
        for index, monitor in enumerate(self.mon_hosts):
            host = monitor[1:].partition("]")[0] if monitor.startswith("[") else monitor
            found["mon_hosts", index] = _version(host) or _version(host.partition(":")[0])
        for path, subnet in self._subnets():
            found[path] = _version(subnet)
        return {path: version for path, version in found.items() if version}

    def problems(self) -> Iterator[Problem]:
        for field in ("fsid", "mon_hosts"):
            if self.groups and not getattr(self, field):
                yield Problem((), f"`{field}` is missing: OSDs need to know the cluster that they join")
        yield from reserved_options(self.conf)
        yield from repeats([group.name for group in self.groups], "groups", "name")
        yield from self._network_problems()
        yield from self._host_problems()

    def _subnets(self) -> Iterator[tuple[FieldPath, str]]:
        for field in ("public_network", "cluster_network"):
            subnets = getattr(self, field)
            for index, subnet in enumerate([] if subnets is None else subnets.split(",")):
                yield (field, index) if "," in subnets else (field,), subnet.strip()

    def _network_problems(self) -> Iterator[Problem]:
        versions = self.ip_versions
        for path, subnet in self._subnets():
            if "/" not in subnet or path not in versions:
                yield Problem(
                    path, f"expected a subnet, such as 192.0.2.0/24 or 2001:db8::/64, got {subnet!r}"
                )
        first = next(iter(versions.values()), None)
        for path, version in versions.items():
            if version != first:
                yield Problem(
                    path, f"is IPv{version}, and an earlier address is IPv{first}; use one of the two"
                )
        if self.cluster_network and not self.public_network:
            yield Problem(("cluster_network",), "needs `public_network` too")

    def _host_problems(self) -> Iterator[Problem]:
        homes: dict[str, OsdGroup] = {}
        owners: dict[tuple[str, str], str] = {}
        for index, group in enumerate(self.groups):
            for problem in repeats(group.hosts, "hosts", "host"):
                yield problem._replace(path=("groups", index, *problem.path))
            for host in dict.fromkeys(group.hosts):
                home = homes.setdefault(host, group)
                if home.location != group.location:
                    message = f"`{host}` has another CRUSH location in `{home.name}`; a host has only one"
                    yield Problem(("groups", index, "hosts"), message)
                for at, disk in enumerate(group.disks):
                    for path in filter(None, (disk.path, disk.db)):
                        if (host, path) in owners:
                            message = f"{path} of `{host}` is already listed in `{owners[host, path]}`"
                            yield Problem(("groups", index, "devices", at), message)
                        owners[host, path] = group.name


def _version(network: str) -> int | None:
    try:
        return ipaddress.ip_network(network).version
    except ValueError:
        return None
