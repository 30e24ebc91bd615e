"""The settings of neutron."""

from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import field

from constructs_lib.charts.neutron.agent_specs import Bagpipe, L2GatewayAgent, OvsAgent, SriovAgent
from constructs_lib.charts.neutron.network_specs import ProviderNetwork, SeedNetwork
from constructs_lib.k8s.components import Job
from constructs_lib.k8s.names import Word
from constructs_lib.openstack.cloud import Line
from constructs_lib.openstack.components import Agent, Api, ApiServiceSpec, QueueUser, Worker
from constructs_lib.spec.errors import FieldPath, Problem, not_among

_OF_BACKEND = {
    "openvswitch": (
        "ovs_agent",
        "dhcp_agent",
        "l3_agent",
        "metadata_agent",
        "netns_cleanup",
        "l2gw_agent",
        "bagpipe_bgp",
    ),
    "ovn": ("ovn_maintenance", "ovn_metadata_agent", "ovn_vpn_agent"),
}
_PACKAGES = {"l2gw_agent": "networking-l2gw", "bagpipe_bgp": "networking-bagpipe and networking-bgpvpn"}


class NeutronSpec(ApiServiceSpec):
    """OpenStack Networking."""

    backend: Literal["openvswitch", "ovn", "none"] = "openvswitch"
    """ML2's mechanism driver, with its agents. `none` has neither, and leaves the driver to `conf`."""
    provider_networks: Mapping[Word, ProviderNetwork] = field(
        default_factory=lambda: {"external": ProviderNetwork()}
    )
    """The physical networks, by the name that networks and bridges use: by default `external`."""
    networks: Mapping[Line, SeedNetwork] = {}
    """Networks to create, by name."""
    server: Api = Api()
    rpc_server: Worker = Worker()
    """Answers the agents. With OVN, only the SR-IOV, VPN and ironic agents need it."""
    periodic_workers: Worker = Worker()
    """Moves networks and routers away from dead agents, and expires quota reservations."""
    ovs_agent: OvsAgent = OvsAgent()
    dhcp_agent: Agent = Agent()
    l3_agent: Agent = Agent()
    metadata_agent: Agent = Agent()
    netns_cleanup: Agent = Agent()
    """Removes empty network namespaces, every five minutes."""
    ovn_maintenance: Worker = Worker()
    """With OVN: repairs what differs between neutron's database and OVN's."""
    ovn_metadata_agent: Agent = Agent()
    ovn_vpn_agent: Agent | None = None
    """IPsec VPNs with OVN, on request."""
    sriov_agent: SriovAgent | None = None
    l2gw_agent: L2GatewayAgent | None = None
    bagpipe_bgp: Bagpipe | None = None
    ironic_agent: Worker | None = None
    """Binds the ports of bare-metal nodes, on request."""
    queue: QueueUser = QueueUser()
    rabbit_init: Job = Job()
    """Creates the virtual host and its user."""
    bootstrap: Job = Job()
    """Creates the `networks`."""

    def runs(self, key: str) -> bool:
        """Whether this component is asked for, and belongs to the backend."""
        component = getattr(self, key)
        backends = [backend for backend, keys in _OF_BACKEND.items() if key in keys]
        return bool(component and component.enabled and backends in ([], [self.backend]))

    def problems(self) -> Iterator[Problem]:
        defaults = NeutronSpec()
        for backend, keys in _OF_BACKEND.items():
            for key in keys if backend != self.backend else ():
                if (given := getattr(self, key)) != getattr(defaults, key) and given.enabled:
                    yield Problem(
                        (key,), f"is for the backend `{backend}`, but `backend` is `{self.backend}`"
                    )
        for key, packages in _PACKAGES.items():
            if self.runs(key) and not self.image:
                yield Problem((key,), f"needs the chart's `image` to be one with {packages}")
        for path, name in self._provider_networks_in_use():
            if name not in self.provider_networks:
                yield Problem(path, not_among(name, self.provider_networks, "provider network"))

    def _provider_networks_in_use(self) -> Iterator[tuple[FieldPath, str]]:
        for name, network in self.networks.items():
            if network.provider_network:
                yield ("networks", name, "provider_network"), network.provider_network
        if self.runs("ovs_agent"):
            yield from ((("ovs_agent", "bridges", name), name) for name in self.ovs_agent.bridges)
            for index, override in enumerate(self.ovs_agent.overrides):
                for name in override.bridges or ():
                    yield ("ovs_agent", "overrides", index, "bridges", name), name
        if agent := self.sriov_agent:
            for name, device in agent.devices.items():
                yield ("sriov_agent", "devices", name, "network"), device.network
            for index, group in enumerate(agent.overrides):
                for name, device in (group.devices or {}).items():
                    yield ("sriov_agent", "overrides", index, "devices", name, "network"), device.network
