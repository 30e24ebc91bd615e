"""The settings of Open vSwitch."""

from collections.abc import Iterator

from constructs_lib.k8s.components import Daemon
from constructs_lib.k8s.daemon_sets import NodeOverride
from constructs_lib.k8s.names import DnsLabel, Image, Word
from constructs_lib.k8s.node_groups import overlaps
from constructs_lib.openstack.switch import Datapath, Keys
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec


class OpenvswitchOverride(NodeOverride):
    """Settings for the switches of some nodes."""

    other_config: Keys = {}
    """Merged over the component's."""


class OpenvswitchServer(Daemon):
    """ovs-vswitchd and its database, on every node with the label `openvswitch=enabled`."""

    other_config: Keys = {}
    """The switch's `other_config`, such as `hw-offload` or `n-handler-threads`."""
    datapath: Datapath = "system"
    """The kernel's, or `netdev` in userspace, for which ovs-vswitchd stays root. Give the agents the same."""
    kernel_modules: list[Word] | None = None
    """The host loads these: by default openvswitch, geneve, gre and vxlan, and none for `netdev`."""
    overrides: list[OpenvswitchOverride] = []
    """Each becomes a DaemonSet of its own."""

    def problems(self) -> Iterator[Problem]:
        return overlaps(self.overrides, "overrides")


class OpenvswitchSpec(Spec):
    """Open vSwitch."""

    image: Image | None = None
    """By default `<registry>/openvswitch:latest-<distribution>`."""
    release_name: DnsLabel | None = None
    """The Helm release whose workload this chart takes over. It is in its selector."""
    server: OpenvswitchServer = OpenvswitchServer()
