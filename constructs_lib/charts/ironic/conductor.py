"""ironic-conductor, with the TFTP and HTTP servers from which machines boot."""

from collections.abc import Sequence

from constructs_lib.charts.ironic.spec import IronicSpec
from constructs_lib.k8s import workloads
from constructs_lib.k8s.parts import (
    HOST_NETWORK,
    Field,
    Part,
    Pod,
    Process,
    Script,
    capable,
    host_path,
    volume,
)
from constructs_lib.openstack.conf import Layer, late
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.host import host_address, host_name, owned_folders
from constructs_lib.openstack.queue import answers_rpc
from constructs_lib.openstack.service import Service

STATE = "/var/lib/ironic"
"""On the host, since a conductor does not write its machines' boot files again when it restarts."""
TFTP, HTTP = f"{STATE}/tftpboot", f"{STATE}/httpboot"
GRACE = 180


def conductor(ironic: Service[IronicSpec], needs: Sequence[Part]) -> None:
    spec, cloud = ironic.spec.conductor, ironic.cloud
    if not spec.enabled:
        return
    conf: Layer = {
        "DEFAULT": {"host": host_name(cloud), "my_ip": host_address(spec.network), "state_path": STATE},
        "agent": {"deploy_logs_local_path": f"{STATE}/deploy_logs"},
        "conductor": {"graceful_shutdown_timeout": GRACE - 10},
        "pxe": {
            "tftp_root": TFTP,
            "tftp_master_path": f"{STATE}/master_boot_images",
            "loader_file_paths": {name: f"/usr/lib/ipxe/{name}" for name in ("snponly.efi", "undionly.kpxe")},
        },
    }
    own = Need(conf=conf, init=[owned_folders(STATE, TFTP, HTTP)], volumes=[host_path(STATE)])
    parts = [*needs, HOST_NETWORK, own, _http(ironic), *([_tftp(ironic)] if spec.tftp else [])]
    health = answers_rpc(ironic, "ironic.conductor_manager", exchange="ironic")
    pod = Pod(
        key="conductor", main=Process(command=["ironic-conductor"], health=health), parts=parts, grace=GRACE
    )
    workloads.stateful_set(
        ironic.chart,
        spec,
        ironic.configured(pod, spec.conf),
        service="ironic-conductor",
        replicas=spec.replicas,
    )


def _tftp(ironic: Service[IronicSpec]) -> Part:
    settings = {"root": TFTP, "network": ironic.spec.conductor.network}
    server = Process(
        name="ironic-conductor-pxe",
        command=Script("constructs_lib.charts.ironic.scripts.tftp", settings),
        env={"HOST_IP": Field("status.hostIP")},
        ports={"tftp-udp": 69},
        volumes=[host_path(STATE, read_only=True)],
        # It binds port 69, and serves each request as nobody, confined to the folder.
        security=capable("NET_BIND_SERVICE", "SETGID", "SETUID", "SYS_CHROOT"),
    )
    return Part(sidecars=[server])


def _http(ironic: Service[IronicSpec]) -> Need:
    spec = ironic.spec.conductor
    ipv6 = ":" in spec.network if spec.network else ironic.cloud.ip_family == "IPv6"
    address = ("[" * ipv6, *host_address(spec.network).pieces, "]" * ipv6, f":{spec.http_port}")
    temporary = "".join(
        f"  {each}_temp_path /tmp/nginx-{each};\n"
        for each in ("client_body", "fastcgi", "proxy", "scgi", "uwsgi")
    )
    start = f"""\
daemon off;
pid /tmp/nginx.pid;
events {{}}
http {{
{temporary}  access_log off;
  server_tokens off;
  default_type application/octet-stream;
  sendfile on;
  root {HTTP};
  server {{ listen """
    # Only its own folder of /etc/ironic, since the rest holds passwords.
    config = volume(
        "/etc/nginx", {"emptyDir": {"medium": "Memory"}}, name="etc-ironic", read_only=True, subPath="nginx"
    )
    server = Process(
        name="ironic-conductor-http",
        image=spec.http_image,
        command=["nginx", "-e", "stderr", "-c", "/etc/nginx/nginx.conf"],
        ports={"http-boot": spec.http_port},
        # Images are links to other folders of the state.
        volumes=[config, host_path(STATE, read_only=True)],
    )
    return Need(
        conf={"deploy": {"http_root": HTTP, "http_url": late("http://", *address)}},
        files={"nginx/nginx.conf": late(start, *address, "; }\n}\n")},
        sidecars=[server],
    )
