"""What libvirt is made of."""

from msgspec.structs import replace

from constructs_lib.charts.libvirt.conf import LibvirtConf, conf_text
from constructs_lib.charts.libvirt.spec import HypervisorOverride, LibvirtSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.credentials import with_credentials
from constructs_lib.k8s.daemon_sets import daemon_sets
from constructs_lib.k8s.parts import (
    HOST_NETWORK,
    PRIVILEGED,
    ROOT,
    Field,
    Health,
    Part,
    Pod,
    Process,
    Script,
    capable,
    config_files,
    host_path,
    secret_files,
    volume,
)
from constructs_lib.openstack.cloud import COMPUTE_NODES, SERVICE_USER, Cloud
from constructs_lib.spec.errors import refuse

SCRIPTS = "constructs_lib.charts.libvirt.scripts"
PKI = "/run/cdk8s-openstack/libvirt-pki"
"""On the host: a guest reads its certificate when it migrates, long after the pod that started it is gone."""

LIBVIRTD: LibvirtConf = {
    "listen_tls": True,
    "listen_tcp": False,
    "ca_file": f"{PKI}/libvirt/ca-cert.pem",
    "cert_file": f"{PKI}/libvirt/server-cert.pem",
    "key_file": f"{PKI}/libvirt/server-key.pem",
    # QEMU's certificate is good for migration, but not for commanding another host.
    "tls_allowed_dn_list": ["CN=libvirt"],
    "auth_unix_ro": "none",
    "auth_unix_rw": "none",
    "unix_sock_group": f"+{SERVICE_USER}",
    "unix_sock_ro_perms": "0770",
    "unix_sock_rw_perms": "0770",
    "log_outputs": "3:stderr",
}
QEMU: LibvirtConf = {
    "user": f"+{SERVICE_USER}",
    # virtlogd would hold the guests' output, and it dies with the pod.
    "stdio_handler": "file",
    "default_tls_x509_cert_dir": f"{PKI}/qemu",
    "default_tls_x509_verify": True,
    "migrate_tls_force": True,
}
HOST = Part(
    pod={"hostPID": True, "hostIPC": True},
    # libvirtd and the programs that it starts write all over /etc and /var.
    security=PRIVILEGED | ROOT | {"readOnlyRootFilesystem": False},
    volumes=[
        host_path("/etc/libvirt/qemu"),
        host_path("/var/lib/libvirt", propagation="Bidirectional"),
        host_path("/var/lib/nova", propagation="Bidirectional"),
        host_path("/var/log/libvirt"),
        host_path("/run", type="Directory"),
        host_path("/dev", type="Directory"),
        host_path("/sys/fs/cgroup", type="Directory"),
        host_path("/lib/modules", read_only=True),
        host_path("/etc/machine-id", type="File", read_only=True),
    ],
)


def render(spec: LibvirtSpec, cloud: Cloud) -> Rendered:
    image = spec.image or cloud.image("libvirt", spec.release)
    chart = cloud.chart("libvirt", image=image, release_name=spec.release_name)
    settings = {"folder": PKI, "qemu_user": SERVICE_USER}
    authority = spec.authority or chart.credential(None, "libvirt-authority", "authority").secret
    certificates = Process(
        name="certificates",
        image=chart.defaults.python_image,
        command=Script(f"{SCRIPTS}.certificates", settings),
        env={"NODE_NAME": Field("spec.nodeName"), "HOST_IP": Field("status.hostIP")},
        volumes=[secret_files(authority, "/opt/authority"), host_path(PKI)],
        security=capable("CHOWN", "DAC_OVERRIDE"),
    )
    answers = {"exec": {"command": ["sh", "-c", "test -e /tmp/ready && virsh uri"]}}
    main = Process(
        name="libvirt",
        command=Script(f"{SCRIPTS}.daemon", settings),
        env={"LIBVIRT_DEFAULT_URI": "qemu:///system"},
        health=Health(ready=answers, alive=answers, period=30, timeout=25),
    )
    parts = [HOST_NETWORK, HOST, Part(init=[certificates]), _ceph_keys(spec, cloud)]
    pod = Pod(key="libvirt", main=main, parts=parts, nodes=COMPUTE_NODES)

    def adapt(override: HypervisorOverride | None, name: str) -> Pod:
        own = override or HypervisorOverride(name="")
        files = {
            "libvirtd.conf": conf_text(LIBVIRTD, spec.libvirt.libvirtd, own.libvirtd),
            "qemu.conf": conf_text(QEMU, spec.libvirt.qemu, own.qemu),
        }
        chart.add_for(pod, "v1", "ConfigMap", f"{name}-config", data=files)
        return replace(pod, parts=[*parts, Part(volumes=[config_files(f"{name}-config", "/opt/config")])])

    daemon_sets(chart, spec.libvirt, pod, spec.libvirt.overrides, adapt)
    return with_credentials(chart, spec.credentials)


def _ceph_keys(spec: LibvirtSpec, cloud: Cloud) -> Part:
    own = cloud.ceph.secret_uuid
    if spec.ceph_user and own in spec.ceph_secrets:
        raise refuse("is `cloud.ceph.secret_uuid`, which holds the key of `ceph_user`", "ceph_secrets", own)
    keys = ({own: cloud.ceph.key(spec.ceph_user)} if spec.ceph_user else {}) | dict(spec.ceph_secrets)
    # A cloud without Ceph has no such Secret, but one that the site names must be there.
    named = {*spec.ceph_secrets, *([own] if spec.ceph_user in cloud.ceph.keys else [])}
    sources = [
        {
            "secret": {
                "name": key.secret,
                "items": [{"key": key.key, "path": uuid}],
                "optional": uuid not in named,
            }
        }
        for uuid, key in keys.items()
    ]
    files = {"projected": {"sources": sources, "defaultMode": 0o400}}
    return Part(volumes=[volume("/opt/ceph", files, read_only=True)] if keys else [])
