"""The proxies through which browsers reach guests' consoles."""

from collections.abc import Sequence
from typing import NamedTuple

from constructs_lib.charts.nova.spec import NovaSpec
from constructs_lib.k8s.parts import Health, Part, Pod, Process
from constructs_lib.openstack.conf import Raw, Section
from constructs_lib.openstack.endpoints import Endpoint
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.service import Service


class Console(NamedTuple):
    key: str
    label: str
    section: str
    program: str
    """`nova-<program>` reads `<prefix>_host`."""
    prefix: str
    endpoint: Endpoint
    url_option: str
    host_options: tuple[str, ...]
    """Those that take the compute host's address."""


_GRAPHICAL = ("server_listen", "server_proxyclient_address")
CONSOLES = (
    Console(
        "novncproxy",
        "novnc-proxy",
        "vnc",
        "novncproxy",
        "novncproxy",
        Endpoint("nova-novncproxy", 6080, "novncproxy", "/vnc_lite.html"),
        "novncproxy_base_url",
        _GRAPHICAL,
    ),
    Console(
        "spiceproxy",
        "spice-proxy",
        "spice",
        "spicehtml5proxy",
        "html5proxy",
        Endpoint("nova-spiceproxy", 6082, "spiceproxy", "/spice_auto.html"),
        "html5proxy_base_url",
        _GRAPHICAL,
    ),
    Console(
        "serialproxy",
        "serial-proxy",
        "serial_console",
        "serialproxy",
        "serialproxy",
        Endpoint("nova-serialproxy", 6083, "serialproxy", "/"),
        "base_url",
        ("proxyclient_address",),
    ),
)


def consoles(nova: Service[NovaSpec], needs: Sequence[Part]) -> Need:
    """Add the proxies. Returns the options that compute hosts need for them."""
    on_hosts: dict[str, Section] = {}
    for console in CONSOLES:
        spec, port = getattr(nova.spec, console.key), console.endpoint.port
        if spec is None or not spec.enabled:
            on_hosts[console.section] = {"enabled": False}
            continue
        url = console.endpoint.public_url(nova.cloud)
        on_hosts[console.section] = {
            "enabled": True,
            console.url_option: url.replace("http", "ws", 1) if console.key == "serialproxy" else url,
            **dict.fromkeys(console.host_options, Raw(raw="$my_ip")),
        }
        listens = {"tcpSocket": {"port": port}}
        # The serial proxy has no page to ask for.
        serves = (
            listens
            if console.key == "serialproxy"
            else {"httpGet": {"path": console.endpoint.path, "port": port}}
        )
        main = Process(
            command=[f"nova-{console.program}"],
            ports={"http": port},
            health=Health(ready=serves, alive=listens),
        )
        own = Need(conf={console.section: {f"{console.prefix}_host": nova.cloud.any_address}})
        nova.proxy(
            spec, Pod(key=console.key, label=console.label, main=main, parts=[*needs, own]), console.endpoint
        )
    return Need(conf=on_hosts)
