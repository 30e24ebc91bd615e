"""The settings of nova."""

from collections.abc import Iterator, Mapping

from constructs_lib.k8s.components import Count, CronJob, Daemon, Job, Positive
from constructs_lib.k8s.names import DnsName, Network, Port, Word
from constructs_lib.openstack.cloud import CephUser, Line
from constructs_lib.openstack.components import Agent, Api, ApiServiceSpec, Proxy, QueueUser, Worker
from constructs_lib.openstack.conf import Conf
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec


class RbdDisks(Spec):
    """Guests' own disks in Ceph, rather than on their hosts."""

    pool: Word = "vms"
    user: CephUser = "cinder"
    """The Ceph client. libvirt holds one key for disks and volumes, so it is cinder's."""


class Ssh(Spec):
    """SSH between compute hosts, over which nova copies disks to resize or cold-migrate a server."""

    port: Port = 8022
    secret: DnsName | None = None
    """A Secret with `private-key` and `public-key`: by default generated, as `nova-ssh-key`."""


class Compute(Agent):
    """nova-compute, on every node with the label `openstack-compute-node=enabled`."""

    network: Network | None = None
    """Where consoles and SSH listen: by default on the Node's address."""
    migration_network: Network | None = None
    """What live migration uses: by default the same."""
    rbd: RbdDisks | None = None
    ssh: Ssh | None = None
    iscsi: bool = False
    """Attach iSCSI volumes, with the host's open-iscsi."""
    multipath: bool = False
    """Reach volumes by several paths, with the host's multipath-tools."""
    libvirt_pod: bool = True
    """Wait for the `libvirt` chart's pod. False is for hosts that run libvirt themselves."""


class ComputeIronic(Daemon):
    """nova-compute for ironic's machines. It has one pod, since nova ties each machine to one service."""

    conf: Conf = {}
    """Options for this component alone."""


class Archive(CronJob):
    """Moves the rows of deleted servers to nova's shadow tables."""

    after_days: Positive = 90
    """How long a deleted server stays visible."""
    purge: bool = False
    """Then delete the archived rows for good."""


class Flavor(Spec):
    """A size of server."""

    vcpus: Positive
    ram: Positive
    """In MiB."""
    disk: Count
    """The root disk in GiB. 0 is for servers that boot from a volume."""
    ephemeral: Count = 0
    """A second disk, in GiB."""
    swap: Count = 0
    """In MiB."""
    public: bool = True
    properties: Mapping[Line, Line] = {}
    """Its extra specs."""


class NovaSpec(ApiServiceSpec):
    """OpenStack Compute."""

    api: Api = Api()
    metadata: Api = Api()
    conductor: Worker = Worker()
    scheduler: Worker = Worker()
    novncproxy: Proxy = Proxy()
    spiceproxy: Proxy | None = None
    """SPICE consoles, on request."""
    serialproxy: Proxy | None = None
    """Serial consoles, on request. They take the place of the console log."""
    compute: Compute = Compute()
    compute_ironic: ComputeIronic | None = None
    """Bare-metal servers, on request."""
    queue: QueueUser = QueueUser()
    rabbit_init: Job = Job()
    """Creates the virtual host and its user."""
    conductor_wait: Job = Job()
    """Holds back the compute pods of a new image until every conductor has it."""
    online_migrations: Job = Job()
    """Migrates data once the pods of a new image are ready."""
    discover_hosts: Job = Job()
    """Maps the compute hosts of a new cloud as soon as they are ready."""
    flavors: Mapping[Line, Flavor] = {}
    """By name. Created when they are missing, and never changed or deleted."""
    bootstrap: Job = Job()
    """Creates the `flavors`."""
    cell_setup: CronJob = CronJob()
    """Maps new compute hosts to the cell, every five minutes."""
    service_cleaner: CronJob = CronJob()
    """Removes the records of conductors and schedulers that are gone, every hour."""
    archive: Archive | None = None
    """On request, every night."""

    def problems(self) -> Iterator[Problem]:
        if self.compute.rbd and self.conf.get("libvirt", {}).get("images_type", "rbd") != "rbd":
            yield Problem(("conf", "libvirt", "images_type"), "contradicts `compute.rbd`")
