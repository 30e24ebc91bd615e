"""nova-compute: the DaemonSets on the hypervisors."""

from collections.abc import Sequence

from constructs_lib.charts.nova.spec import NovaSpec, RbdDisks, Ssh
from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.parts import (
    HOST_NETWORK,
    Health,
    Part,
    Pod,
    PodWait,
    Process,
    empty_dir,
    host_path,
    volume,
)
from constructs_lib.openstack.ceph import ceph_client
from constructs_lib.openstack.cloud import COMPUTE_NODES, SERVICE_USER
from constructs_lib.openstack.conf import Raw, late, merge
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.host import host_address, host_name, iscsi_initiator, owned_folders, root_helper
from constructs_lib.openstack.queue import answers_rpc
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.switch import DATABASE

STATE = "/var/lib/nova"
"""On the host, so that guests' disks and the node's `compute_id` outlast the pod."""
LIBVIRT = "libvirt.LibvirtDriver"


def compute(nova: Service[NovaSpec], needs: Sequence[Part], *, grace: int) -> None:
    spec = nova.spec.compute
    if not spec.enabled:
        return
    parts = [*needs, HOST_NETWORK, root_helper(nova), _hypervisor(nova)]
    driver = merge({"DEFAULT": {"compute_driver": LIBVIRT}}, nova.spec.conf, spec.conf)["DEFAULT"][
        "compute_driver"
    ]
    if spec.libvirt_pod and driver == LIBVIRT:
        parts.append(Part(waits=[PodWait({"application": "libvirt", "component": "libvirt"})]))
    if spec.rbd:
        parts += _rbd(nova, spec.rbd)
    if spec.iscsi or spec.multipath:
        parts += [iscsi_initiator(nova), Need(conf={"libvirt": {"volume_use_multipath": spec.multipath}})]
    if spec.ssh:
        parts.append(_ssh(nova, spec.ssh))
    main = Process(command=["nova-compute"], health=answers_rpc(nova, "compute", exchange="nova"))
    pod = Pod(key="compute", main=main, parts=parts, nodes=COMPUTE_NODES, memory="512Mi", grace=grace)
    # A hypervisor is the likeliest host to be broken into, and nova-compute works through the conductor.
    nova.agent(spec, pod, omit=["database", "api_database"])


def _hypervisor(nova: Service[NovaSpec]) -> Need:
    spec = nova.spec.compute
    migration = spec.migration_network
    return Need(
        conf={
            "DEFAULT": {
                "host": host_name(nova.cloud),
                "my_ip": host_address(spec.network),
                "compute_driver": LIBVIRT,
                "resume_guests_state_on_host_boot": True,
            },
            "libvirt": {
                "connection_uri": "qemu+unix:///system?socket=/run/libvirt/libvirt-sock",
                "live_migration_inbound_addr": host_address(migration) if migration else Raw(raw="$my_ip"),
                # The libvirt chart accepts nothing else, for its calls or for a guest's memory and disks.
                "live_migration_scheme": "tls",
                "live_migration_with_native_tls": True,
            },
            # The default is a TCP port, which any process on the host could use.
            "os_vif_ovs": {"ovsdb_connection": DATABASE},
        },
        init=[owned_folders(STATE, f"{STATE}/instances")],
        pod={"hostPID": True, "hostIPC": True},
        volumes=[
            # NFS volumes are mounted under these, and libvirt's pod must see the mounts.
            host_path(STATE, propagation="Bidirectional"),
            host_path("/var/lib/libvirt", propagation="Bidirectional"),
            host_path("/run/libvirt"),
            host_path("/run/openvswitch"),
            host_path("/dev/pts", type="Directory"),
            host_path("/lib/modules", read_only=True),
            host_path("/sys/fs/cgroup", type="Directory", read_only=True),
            host_path("/etc/machine-id", type="File", read_only=True),
            # sudo keeps its state here.
            empty_dir("/run/sudo"),
        ],
    )


def _rbd(nova: Service[NovaSpec], disks: RbdDisks) -> list[Part]:
    client = ceph_client(nova, disks.user, [disks.pool])
    options = {
        "images_type": "rbd",
        "images_rbd_pool": disks.pool,
        "images_rbd_ceph_conf": client.conf_file,
        "rbd_user": disks.user,
        "rbd_secret_uuid": nova.cloud.ceph.secret_uuid,
        "disk_cachemodes": "network=writeback",
        "hw_disk_discard": "unmap",
    }
    return [client.need, Need(conf={"libvirt": options})]


def _ssh(nova: Service[NovaSpec], ssh: Ssh) -> Need:
    """All hosts share one key pair, for logging in and as their host key, so each side checks the other."""
    secret = ssh.secret or nova.chart.credential(None, "nova-ssh-key", "ssh").secret
    private, public = SecretRef(secret=secret, key="private-key"), SecretRef(secret=secret, key="public-key")
    folder = "/etc/nova/ssh"
    client = f"""\
Port {ssh.port}
IdentityFile {folder}/key
IdentitiesOnly yes
HostKeyAlias compute
GlobalKnownHostsFile {folder}/known_hosts
StrictHostKeyChecking yes
"""
    server = f"""\
Port {ssh.port}
HostKey {folder}/key
AuthorizedKeysFile {folder}/authorized_keys
AuthenticationMethods publickey
DisableForwarding yes
PidFile none
StrictModes no
Subsystem sftp internal-sftp
UsePAM no
"""
    address = host_address(nova.spec.compute.network).pieces[0]
    etc = empty_dir("/etc/nova", memory=True, read_only=True)
    sshd = Process(
        name="nova-compute-ssh",
        # It runs as the nova user, and so can log in no other.
        command=["/usr/sbin/sshd", "-D", "-e", "-f", f"{folder}/sshd_config"],
        volumes=[
            etc,
            volume("/etc/passwd", etc.source, name=etc.mount["name"], read_only=True, subPath="ssh/passwd"),
            host_path(STATE, propagation="HostToContainer"),
        ],
        health=Health(
            ready={"exec": {"command": ["/usr/sbin/sshd", "-t", "-f", f"{folder}/sshd_config"]}}, period=60
        ),
    )
    return Need(
        files={
            "ssh/key": late(private, "\n"),
            "ssh/authorized_keys": public,
            "ssh/known_hosts": late("compute ", public),
            # sshd runs commands in the user's shell, and an image's service user may have none.
            "ssh/passwd": f"nova:*:{SERVICE_USER}:{SERVICE_USER}::{STATE}:/bin/sh\n",
            "ssh/ssh_config": client,
            "ssh/sshd_config": late(server, "ListenAddress ", address, "\n"),
        },
        file_mounts={"ssh/ssh_config": "/etc/ssh/ssh_config"},
        sidecars=[sshd],
    )
