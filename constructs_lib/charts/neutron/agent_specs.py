"""The settings of neutron's agents."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

from msgspec import Meta, field

from constructs_lib.k8s.components import Positive
from constructs_lib.k8s.names import Host, Network, Word
from constructs_lib.openstack.components import Agent, Override
from constructs_lib.openstack.switch import Bridges, Datapath, Interface, bridge_problems, default_bridges
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, text

Mtu = Annotated[int, Meta(ge=68, le=65535)]


class OvsOverride(Override):
    """Settings for the Open vSwitch agents of some nodes."""

    bridges: Bridges | None = None
    """Replaces the component's."""
    tunnel_network: Network | None = None

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        yield from bridge_problems(self.bridges)


class OvsAgent(Agent):
    """The Open vSwitch agent, on every node with the label `openvswitch=enabled`."""

    bridges: Bridges = field(default_factory=default_bridges)
    """By provider network: by default `br-ex`, with no link, for `external`."""
    tunnel_network: Network | None = None
    """Tunnels end at the host's address in this network: by default at the Node's address."""
    datapath: Datapath = "system"
    """The kernel's, or `netdev` in userspace."""
    switch_pod: bool = True
    """Wait for the `openvswitch` chart's pod. False is for hosts that run Open vSwitch themselves."""
    overrides: Sequence[OvsOverride] = []
    """Each becomes a DaemonSet of its own."""

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        yield from bridge_problems(self.bridges)


class SriovDevice(Spec):
    """A network card whose virtual functions go to guests."""

    network: Word
    """The provider network that it is on."""
    functions: Positive | None = None
    """How many to create on a card that has none: by default the host has created them."""
    mtu: Mtu | None = None


SriovDevices = Mapping[Interface, SriovDevice]


class SriovOverride(Override):
    """Settings for the SR-IOV agents of some nodes."""

    devices: Annotated[SriovDevices, Meta(min_length=1)] | None = None
    """Replaces the component's."""


class SriovAgent(Agent):
    """The SR-IOV agent, on every node with the label `sriov=enabled`."""

    devices: Annotated[SriovDevices, Meta(min_length=1)]
    """By interface."""
    overrides: Sequence[SriovOverride] = []
    """Each becomes a DaemonSet of its own."""


class L2GatewayAgent(Agent):
    """Extends networks to hardware switches. It needs an `image` with networking-l2gw."""

    switches: Annotated[
        Mapping[Word, Annotated[str, text(r"[-\w.]+:\d{1,5}", "`host:port`")]], Meta(min_length=1)
    ]
    """The OVSDB server of each switch, by a name of your choice."""


class Bagpipe(Agent):
    """BGP VPNs, on every compute node. It needs an `image` with networking-bagpipe and networking-bgpvpn."""

    autonomous_system: Annotated[int, Meta(ge=1, le=65535)]
    peers: Annotated[list[Host], Meta(min_length=1)]
    """The route reflectors."""
    network: Network | None = None
    """BGP and MPLS over GRE use the host's address in this network: by default the Node's address."""
