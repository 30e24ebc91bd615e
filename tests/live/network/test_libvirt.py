"""libvirtd on two hosts, with an emulated guest."""

import base64

import pytest

from constructs_lib.charts.libvirt.render import PKI
from tests.live.network.hosts import NAMESPACE, apply, on_host, pod_on, restart

UUID = "457eb676-33da-42ec-9a8c-9293d545c337"
KEYS = [base64.b64encode(bytes([each]) * 28).decode() for each in (1, 2)]
GUEST = """
<domain type='qemu'>
  <name>guest</name><memory unit='MiB'>16</memory><os><type arch='x86_64'>hvm</type></os>
  <devices><controller type='usb' model='none'/><memballoon model='none'/></devices>
</domain>"""
# The runner's containers can make neither cgroups nor mounts, nor set trusted attributes.
CONFINED = {"cgroup_controllers": [], "namespaces": [], "remember_owner": False, "max_core": 0}
# Nor do they share the host's processes, whose init would reap a guest that has ended.
REAPER = {
    "type": "patch",
    "operations": [
        {"op": "add", "path": "/spec/template/spec/containers/0/command/0", "value": word}
        for word in ("--", "tini")
    ],
    "only": {"kind": "DaemonSet"},
}


@pytest.fixture(scope="module")
def hosts(cluster):
    labels = {"openstack-compute-node": "enabled", "openstack-control-plane": "enabled"}
    nodes = [cluster.add_node(name, labels) for name in ("source", "target")]
    for number, node in enumerate(nodes):
        for folder in ("run", "dev", "etc", "sys/fs/cgroup"):
            (node.root / folder).mkdir(parents=True, exist_ok=True)
        (node.root / "sys/fs/cgroup/cgroup.controllers").touch()
        (node.root / "etc/machine-id").write_text(f"{number + 1:a>32}\n")
        on_host(node, f"ip address add 10.250.0.{number + 1}/24 dev eth0")
    libvirtd = {"host_uuid_source": "machine-id"}
    apply(cluster, {"libvirt": {"libvirt": {"libvirtd": libvirtd, "qemu": CONFINED}}}, [REAPER])
    return nodes


def virsh(cluster, node, *arguments, **options):
    return cluster.exec(pod_on(cluster, node, "libvirt"), "virsh", "--quiet", *arguments, **options)


def test_the_ceph_key_arrives_and_changes_without_a_restart(cluster, hosts):
    source, _ = hosts
    assert virsh(cluster, source, "secret-list").stdout.strip() == ""
    metadata = {"name": "ceph-client-cinder", "namespace": NAMESPACE}

    def held():
        return virsh(cluster, source, "secret-get-value", UUID, check=False).stdout.strip()

    for key in KEYS:
        cluster.kube.apply(
            {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"key": key}}
        )
        cluster.wait_until(lambda key=key: held() == key, "the key", timeout=60)
    restart(cluster, pod_on(cluster, source, "libvirt"))
    assert held() == KEYS[-1]
    assert not [key for key in KEYS if key in f"{cluster.logs()}{cluster.command_lines}"]


def test_libvirtd_alone_leaves_the_pods_cgroup(cluster, hosts):
    source, _ = hosts
    moved = (source.root / "sys/fs/cgroup/cdk8s-openstack-libvirt/cgroup.procs").read_text().strip()
    assert (
        cluster.exec(pod_on(cluster, source, "libvirt"), "cat", f"/proc/{moved}/comm").stdout == "libvirtd\n"
    )


def test_only_another_libvirtd_can_connect(cluster, hosts):
    source, target = hosts
    pod = pod_on(cluster, source, "libvirt")
    copy = f"""mkdir /tmp/qemu; cd {PKI}/qemu; cp ca-cert.pem /tmp/qemu/cacert.pem
        cp client-cert.pem /tmp/qemu/clientcert.pem; cp client-key.pem /tmp/qemu/clientkey.pem"""
    cluster.exec(pod, "sh", "-ec", copy)

    def connects(uri):
        return virsh(cluster, source, f"--connect={uri}", "list", check=False).returncode == 0

    assert connects(f"qemu+tls://{target.address}/system")
    assert not connects(f"qemu+tls://{target.address}/system?pkipath=/tmp/qemu")
    assert not connects(f"qemu+tcp://{target.address}/system")


def test_nova_can_use_the_socket_and_other_users_cannot(cluster, hosts):
    def connects(user):
        become = [
            "setpriv",
            f"--reuid={user}",
            f"--regid={user}",
            "--clear-groups",
            "env",
            "HOME=/nonexistent",
        ]
        uri = "--connect=qemu+unix:///system?socket=/run/libvirt/libvirt-sock"
        return cluster.exec("libvirt-libvirt", *become, "virsh", uri, "list", check=False).returncode == 0

    assert connects(42424)
    assert not connects(65534)


def test_a_guest_migrates_over_tls_and_not_without(cluster, hosts):
    source, target = hosts
    virsh(cluster, source, "create", "--paused", "/dev/stdin", stdin=GUEST)
    # As nova does, to the target's address in the migration network.
    migrate = ["migrate", "guest", "qemu+tls://10.250.0.2/system", "tcp://10.250.0.2", "--live", "--p2p"]
    assert "VIR_MIGRATE_TLS" in virsh(cluster, source, *migrate, check=False).stderr
    virsh(cluster, source, *migrate, "--tls")
    assert virsh(cluster, target, "domstate", "guest").stdout.strip() == "paused"
    assert cluster.crashes() == []
