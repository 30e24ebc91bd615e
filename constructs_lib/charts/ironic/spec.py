"""The settings of ironic."""

from collections.abc import Iterator

from constructs_lib.k8s.components import Count, Daemon, Job
from constructs_lib.k8s.names import Host, Image, Network, Port, Word
from constructs_lib.openstack.cloud import Line
from constructs_lib.openstack.components import Api, ApiServiceSpec, QueueUser
from constructs_lib.openstack.conf import Conf
from constructs_lib.spec.errors import Problem


class IronicConductor(Daemon):
    """A StatefulSet on the hosts' network, with at most one pod on a host."""

    replicas: Count = 2
    conf: Conf = {}
    """Options for this component alone."""
    network: Network | None = None
    """Where machines fetch their boot files: by default at the Node's address."""
    tftp: bool = True
    """Serve the boot loaders for PXE. Virtual media and UEFI HTTP boot need none."""
    http_port: Port = 8080
    """Where boot scripts, ramdisks and images are served."""
    http_image: Image = "docker.io/nginx:1.29.8"


class CleaningNetwork(Job):
    """Creates the flat network in neutron on which machines are cleaned, inspected and provisioned."""

    name: Line = "baremetal"
    physical_network: Word
    """One of neutron's `provider_networks`."""
    cidr: Network
    gateway: Host | None = None
    """By default the first address."""
    first: Host | None = None
    """With `last`, the addresses that neutron hands out. Leave out those of the conductors."""
    last: Host | None = None
    dns_servers: list[Host] = []
    shared: bool = False
    """Let every project put servers on it."""

    def problems(self) -> Iterator[Problem]:
        import ipaddress

        if bool(self.first) != bool(self.last):
            yield Problem((), "give both `first` and `last`, or neither")
        numbers = {}
        for field in ("gateway", "first", "last"):
            try:
                if given := getattr(self, field):
                    numbers[field] = int(address := ipaddress.ip_address(given))
                    if address not in ipaddress.ip_network(self.cidr, strict=False):
                        yield Problem((field,), f"{given} is outside {self.cidr}")
            except ValueError as error:
                yield Problem((field,), str(error))
        if "last" in numbers and numbers["last"] < numbers.get("first", 0):
            yield Problem(("last",), f"{self.last} is below `first`, which is {self.first}")


class IronicSpec(ApiServiceSpec):
    """OpenStack Bare Metal."""

    api: Api = Api()
    conductor: IronicConductor = IronicConductor()
    queue: QueueUser = QueueUser()
    rabbit_init: Job = Job()
    """Creates the virtual host and its user."""
    online_migrations: Job = Job()
    """Migrates data once every pod has the new image."""
    cleaning_network: CleaningNetwork | None = None
    """On request. For a network of your own, set `conf.neutron.cleaning_network` instead."""
