"""The settings of the Gateway."""

import ipaddress
from collections.abc import Iterator, Mapping

from constructs_lib.k8s.certificates import Tls
from constructs_lib.k8s.names import DnsName, Host, LabelKey
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec


class GatewaySpec(Spec):
    """A Gateway for the cloud's `domain`, where the cluster has none to attach to."""

    class_name: DnsName
    """The GatewayClass of the cluster's implementation."""
    tls: Tls | None = None
    """A certificate for `*.<domain>` and `edge.hosts`: by default the Secret `openstack-public-tls`."""
    addresses: list[Host] = []
    """IP addresses to ask for."""
    annotations: Mapping[LabelKey, str] = {}
    """For what the implementation creates, such as its load balancer."""

    def problems(self) -> Iterator[Problem]:
        for index, address in enumerate(self.addresses):
            try:
                ipaddress.ip_address(address)
            except ValueError as error:
                yield Problem(("addresses", index), str(error))
