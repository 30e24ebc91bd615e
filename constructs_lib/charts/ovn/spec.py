"""The settings of OVN."""

from collections.abc import Iterator, Sequence

from msgspec import field

from constructs_lib.k8s.components import Daemon, Job, NodeLabels, Replicated
from constructs_lib.k8s.daemon_sets import NodeOverride
from constructs_lib.k8s.names import DnsLabel, DnsName, Image, Network, Word
from constructs_lib.k8s.node_groups import overlaps
from constructs_lib.k8s.resources import Size
from constructs_lib.k8s.storage import Storage
from constructs_lib.openstack.switch import Bridges, Datapath, Keys, bridge_problems, default_bridges
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec


class OvnDatabase(Daemon):
    """A Raft cluster of ovsdb-server, each member on a volume of its own."""

    size: Size = "5Gi"
    """Of each volume. Like the class, it cannot change here later."""
    storage_class: DnsName | None = None
    """By default the cluster's default class."""

    def problems(self) -> Iterator[Problem]:
        return Storage(size=self.size).problems()


class OvnControllerOverride(NodeOverride):
    """Settings for the controllers of some nodes."""

    bridges: Bridges | None = None
    """Replaces the component's."""
    tunnel_network: Network | None = None
    external_ids: Keys = {}
    """Merged over the component's."""

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        yield from bridge_problems(self.bridges)


class OvnController(Daemon):
    """ovn-controller, on every node with the label `openvswitch=enabled`."""

    bridges: Bridges = field(default_factory=default_bridges)
    """By provider network: by default `br-ex`, with no link, for `external`."""
    tunnel_network: Network | None = None
    """Tunnels end at the host's address in this network: by default at the Node's address."""
    gateway_nodes: NodeLabels = field(default_factory=lambda: {"l3-agent": "enabled"})
    """Nodes with all of these labels route to external networks. Empty means all nodes."""
    availability_zones: Sequence[Word] = ("nova",)
    datapath: Datapath = "system"
    """The kernel's, or `netdev` in userspace."""
    external_ids: Keys = {}
    """ovn-controller's further settings, such as `ovn-monitor-all`. They win over the chart's."""
    switch_pod: bool = True
    """Wait for the `openvswitch` chart's pod. False is for hosts that run Open vSwitch themselves."""
    overrides: list[OvnControllerOverride] = []
    """Each becomes a DaemonSet of its own."""

    def problems(self) -> Iterator[Problem]:
        yield from overlaps(self.overrides, "overrides")
        yield from bridge_problems(self.bridges)


class OvnSpec(Spec):
    """OVN. With external servers in `cloud.ovn`, only the controllers run."""

    image: Image | None = None
    """By default `<registry>/ovn:<distribution>`."""
    release_name: DnsLabel | None = None
    """The Helm release whose workloads this chart takes over. It is in their selectors."""
    northbound: OvnDatabase = OvnDatabase()
    southbound: OvnDatabase = OvnDatabase()
    northd: Replicated = Replicated()
    """One is active, and the others stand by."""
    controller: OvnController = OvnController()
    credentials: Job = Job()
    """Creates the certificate, unless `cloud.ovn.tls` gives one."""
