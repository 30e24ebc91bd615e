"""What a pod needs to read and write the volumes of some backends."""

from collections.abc import Collection

from constructs_lib.charts.cinder.spec import AnyBackend, CinderSpec, DriverBackend, NfsBackend, RbdBackend
from constructs_lib.k8s.parts import HOST_NETWORK, Field, Part, empty_dir, volume
from constructs_lib.openstack.ceph import ceph_client
from constructs_lib.openstack.conf import late
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.host import iscsi_initiator, root_helper
from constructs_lib.openstack.service import Service

STATE = "/var/lib/cinder"


def access(
    cinder: Service[CinderSpec], backends: Collection[AnyBackend], *, mounts: bool = False
) -> list[Part]:
    """The keys and the least privilege. `mounts` is for a pod that mounts NFS whatever its backends."""
    users = sorted({each.user for each in backends if isinstance(each, RbdBackend)})
    parts = [Part(volumes=[empty_dir(STATE)]), *(part for user in users for part in _rbd(cinder, user))]
    attaches = any(map(_attaches, backends))
    if not (attaches or mounts or any(isinstance(each, NfsBackend) for each in backends)):
        return [*parts, _without_root(cinder)]
    # Reply queues are named after the host, which such pods on one node would share.
    own_queues = Need(conf={"oslo_messaging_rabbit": {"hostname": late(Field("metadata.name"))}})
    # A mount or an iSCSI session would hang once the pod's own network had gone.
    parts += [HOST_NETWORK, own_queues, root_helper(cinder), Part(volumes=[empty_dir("/run/sudo")])]
    return [*parts, iscsi_initiator(cinder)] if attaches else parts


def _rbd(cinder: Service[CinderSpec], user: str) -> list[Part]:
    """os-brick, which opens a volume for a backup or a migration, looks for the keyring in one place only."""
    etc = empty_dir("/etc/cinder", memory=True)
    keyring = volume(
        f"/etc/ceph/ceph.client.{user}.keyring",
        etc.source,
        name=etc.mount["name"],
        read_only=True,
        subPath=f"ceph/{user}.keyring",
    )
    return [ceph_client(cinder, user).need, Part(volumes=[keyring])]


def _attaches(backend: AnyBackend) -> bool:
    if isinstance(backend, DriverBackend):
        return backend.privileged
    return not isinstance(backend, RbdBackend | NfsBackend)


def _without_root(cinder: Service[CinderSpec]) -> Need:
    """cinder asks for root even to convert an image file of its own. Here it gets only its own rights."""
    sudo = cinder.chart.executable("constructs_lib.charts.cinder.scripts.sudo.sh", ["sudo"])
    return Need(
        conf={section: {"capabilities": ""} for section in ("privsep_osbrick", "cinder_sys_admin")},
        volumes=[volume("/usr/local/sbin", sudo, read_only=True)],
    )
