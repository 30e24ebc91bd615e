"""The physical networks that neutron knows, and the networks that it starts with."""

import ipaddress
from collections.abc import Iterator, Mapping
from typing import Annotated

from msgspec import Meta

from constructs_lib.charts.neutron.agent_specs import Mtu
from constructs_lib.k8s.names import Host, Network, Word
from constructs_lib.openstack.cloud import Line
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec

Vlan = Annotated[int, Meta(ge=1, le=4094)]


class VlanRange(Spec):
    """VLANs from `first` to `last`."""

    first: Vlan
    last: Vlan

    def problems(self) -> Iterator[Problem]:
        if self.last < self.first:
            yield Problem(("last",), f"{self.last} is below `first`, which is {self.first}")


class ProviderNetwork(Spec):
    """A physical network. An admin can put a flat network on it, and one on any VLAN."""

    project_vlans: list[VlanRange] = []
    """VLANs that projects' networks take in place of tunnels, while any is free."""
    mtu: Mtu | None = None
    """By default `global_physnet_mtu`, which is 1500."""


class AddressPool(Spec):
    """Addresses that ports may get."""

    start: Host
    end: Host


class SeedSubnet(Spec):
    """A subnet of a network that neutron starts with."""

    cidr: Network
    gateway: Host | None = None
    """By default the first address."""
    pools: list[AddressPool] = []
    """By default all other addresses."""
    dhcp: bool = True
    dns_servers: list[Host] = []

    def problems(self) -> Iterator[Problem]:
        try:
            network = ipaddress.ip_network(self.cidr)
            for each in filter(None, [self.gateway, *self.dns_servers]):
                ipaddress.ip_address(each)
            pools = [
                (ipaddress.ip_address(each.start), ipaddress.ip_address(each.end)) for each in self.pools
            ]
        except ValueError as error:
            yield Problem((), str(error))
            return
        for index, (start, end) in enumerate(pools):
            if start not in network or end not in network or int(end) < int(start):
                yield Problem(("pools", index), f"{start} to {end} is no range in {network}")


class SeedNetwork(Spec):
    """A network of the admin's project. It is created if it is missing, and never changed or deleted."""

    provider_network: Word | None = None
    """By default it is an overlay, like a project's."""
    vlan: Vlan | None = None
    """On the provider network: by default untagged."""
    external: bool = False
    """Routers can use it as their gateway, and floating addresses come from it."""
    shared: bool = False
    """Every project can put servers on it."""
    mtu: Mtu | None = None
    subnets: Mapping[Line, SeedSubnet] = {}
    """By name."""

    def problems(self) -> Iterator[Problem]:
        if self.vlan and not self.provider_network:
            yield Problem(("vlan",), "needs a `provider_network`")
