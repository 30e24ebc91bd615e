"""ML2 with OVN: the options that reach its databases, and its agents."""

from collections.abc import Sequence

from constructs_lib.charts.neutron.host import (
    CONF_FILE,
    NAMESPACES,
    SERVES_METADATA,
    SWITCH,
    Neutron,
    agent,
    as_root,
    metadata_proxy,
    rpc_agent,
)
from constructs_lib.k8s.parts import Part, PodWait, Process
from constructs_lib.openstack.conf import Found, Late, Value, late
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.ovn import AUTHORITY, CERTIFICATE, KEY, NORTHBOUND, SOUTHBOUND, ovn_certificate
from constructs_lib.openstack.switch import SWITCH_NODES

_VPN_DRIVER = "neutron_vpnaas.services.vpn.device_drivers.ovn_ipsec.OvnStrongSwanDriver"


def databases(neutron: Neutron) -> list[Part]:
    cloud = neutron.cloud
    certificate = ovn_certificate(neutron.chart, cloud)
    options: dict[str, Value | Late] = {"ovn_metadata_enabled": neutron.spec.runs("ovn_metadata_agent")}
    if not cloud.ovn.northbound:
        # Fills a northbound database that is new, or was lost, from neutron's own.
        options["neutron_sync_mode"] = "repair"
    for each in (NORTHBOUND, SOUTHBOUND):
        options[f"ovn_{each.short}_connection"] = _by_address(each.remotes(cloud))
        files = {"private_key": KEY, "certificate": CERTIFICATE, "ca_cert": AUTHORITY} if certificate else {}
        options |= {f"ovn_{each.short}_{name}": path for name, path in files.items()}
    return [
        Need(conf={"ovn": options}),
        certificate or Part(),
        NORTHBOUND.running(cloud),
        SOUTHBOUND.running(cloud),
    ]


def _by_address(remotes: Sequence[str]) -> Late:
    """Open vSwitch's Python library resolves names only with the unbound module, which the image lacks."""
    pieces: list[str | Found] = []
    for remote in remotes:
        method, _, server = remote.partition(":")
        host, _, port = server.rpartition(":")
        pieces += [f"{',' if pieces else ''}{method}:", Found("resolved", host.strip("[]")), f":{port}"]
    return late(*pieces)


def agents(neutron: Neutron, ovn: Sequence[Part], needs: Sequence[Part]) -> None:
    # With an external OVN, the hosts' controllers may be external too.
    controller = PodWait({"application": "ovn", "component": "ovn-controller"})
    chassis = Part(waits=[] if neutron.cloud.ovn.northbound else [controller])
    plugs = [*ovn, *as_root(neutron), SWITCH, NAMESPACES, chassis]
    if neutron.spec.runs("ovn_metadata_agent"):
        main = Process(command=["neutron-ovn-metadata-agent", CONF_FILE], health=SERVES_METADATA)
        agent(neutron, "ovn_metadata_agent", main, [*plugs, *metadata_proxy(neutron)], nodes=SWITCH_NODES)
    # strongSwan's files are set up under /etc and /var/run.
    ipsec = Need(
        conf={"vpnagent": {"vpn_device_driver": _VPN_DRIVER}}, security={"readOnlyRootFilesystem": False}
    )
    main = rpc_agent(neutron, "neutron-ovn-vpn-agent", "ipsec_agent.{host}")
    agent(neutron, "ovn_vpn_agent", main, [*needs, *plugs, ipsec], strategy="OnDelete")
