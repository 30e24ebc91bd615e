"""The settings of libvirt."""

from collections.abc import Iterator, Mapping

from constructs_lib.charts.libvirt.conf import LibvirtConf, conf_problems
from constructs_lib.k8s.components import Daemon, Job, SecretRef
from constructs_lib.k8s.daemon_sets import NodeOverride
from constructs_lib.k8s.names import DnsLabel, DnsName, Image
from constructs_lib.k8s.node_groups import overlaps
from constructs_lib.openstack.cloud import CephUser, Release, Uuid
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec


class HypervisorOverride(NodeOverride):
    """Settings for the libvirtd of some nodes."""

    libvirtd: LibvirtConf = {}
    """Merged over the component's, like `qemu`."""
    qemu: LibvirtConf = {}

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        yield from conf_problems(libvirtd=self.libvirtd, qemu=self.qemu)


class Hypervisor(Daemon):
    """libvirtd, on every node with the label `openstack-compute-node=enabled`."""

    libvirtd: LibvirtConf = {}
    """The settings of `libvirtd.conf`."""
    qemu: LibvirtConf = {}
    """The settings of `qemu.conf`."""
    overrides: list[HypervisorOverride] = []
    """Each becomes a DaemonSet of its own."""

    def problems(self) -> Iterator[Problem]:
        yield from overlaps(self.overrides, "overrides")
        yield from conf_problems(libvirtd=self.libvirtd, qemu=self.qemu)


class LibvirtSpec(Spec):
    """libvirt and QEMU."""

    release: Release | None = None
    """The OpenStack release whose image this chart uses."""
    image: Image | None = None
    release_name: DnsLabel | None = None
    """The Helm release whose workload this chart takes over. It is in its selector."""
    ceph_user: CephUser | None = "cinder"
    """The Ceph client whose key libvirt holds as `cloud.ceph.secret_uuid`, once its Secret exists."""
    ceph_secrets: Mapping[Uuid, SecretRef] = {}
    """The keys of further clients or clusters, by the UUID in their cinder backends."""
    authority: DnsName | None = None
    """A Secret with a CA's `tls.crt` and `tls.key`, to sign the hosts' certificates: by default generated."""
    libvirt: Hypervisor = Hypervisor()
    credentials: Job = Job()
    """Creates the CA, unless `authority` names one."""
