"""The agents of ML2 with Open vSwitch."""

from collections.abc import Sequence

from constructs_lib.charts.neutron.agent_specs import OvsOverride
from constructs_lib.charts.neutron.host import (
    CONF_FILE,
    METADATA_SOCKET,
    NAMESPACES,
    ROOTWRAP,
    SCRIPTS,
    SERVES_METADATA,
    SWITCH,
    Neutron,
    agent,
    as_root,
    metadata_proxy,
    rpc_agent,
)
from constructs_lib.k8s.parts import Health, Part, PodWait, Process, Script
from constructs_lib.openstack.cloud import COMPUTE_NODES
from constructs_lib.openstack.conf import Layer
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.host import host_address
from constructs_lib.openstack.switch import SWITCH_NODES, SWITCH_RUNNING, Bridge, mappings, with_bridges

REDUNDANT = Need(
    conf={
        "DEFAULT": {
            "dhcp_agents_per_network": 2,
            "l3_ha": True,
            "max_l3_agents_per_router": 2,
            "l3_ha_network_type": "vxlan",
            "allow_automatic_l3agent_failover": True,
        }
    }
)
"""For the servers."""


def agents(neutron: Neutron, needs: Sequence[Part]) -> None:
    spec = neutron.spec
    _switch_agent(neutron, needs)
    switch_agent = PodWait({"application": "neutron", "component": "neutron-ovs-agent"})
    wired = Part(waits=[switch_agent] if spec.runs("ovs_agent") else [])
    routes = [*needs, *as_root(neutron), SWITCH, wired, NAMESPACES, METADATA_SOCKET]
    # Guests then have metadata whether or not their network has a router.
    always = Need(conf={"DEFAULT": {"force_metadata": True}})
    agent(neutron, "dhcp_agent", rpc_agent(neutron, "neutron-dhcp-agent", "dhcp_agent"), [*routes, always])
    agent(
        neutron, "l3_agent", rpc_agent(neutron, "neutron-l3-agent", "l3_agent"), routes, strategy="OnDelete"
    )
    if spec.runs("metadata_agent"):
        main = Process(command=["neutron-metadata-agent", CONF_FILE], health=SERVES_METADATA)
        agent(neutron, "metadata_agent", main, [*needs, *metadata_proxy(neutron)])
    clean = Process(
        command=Script(f"{SCRIPTS}.clean_namespaces", arguments=[CONF_FILE]),
        health=Health(ready={"exec": {"command": ["test", "-e", "/tmp/clean"]}}),
    )
    parts = [*as_root(neutron), NAMESPACES]
    agent(
        neutron, "netns_cleanup", clean, parts, name="neutron-netns-cleanup-cron", label="netns-cleanup-cron"
    )
    if gateway := spec.l2gw_agent:
        switches = ",".join(f"{name}:{server}" for name, server in gateway.switches.items())
        main = rpc_agent(neutron, "neutron-l2gateway-agent", "l2gateway_agent")
        agent(neutron, "l2gw_agent", main, [*needs, Need(conf={"ovsdb": {"ovsdb_hosts": switches}})])
    if bagpipe := spec.bagpipe_bgp:
        conf: Layer = {
            "bgp": {
                "local_address": host_address(bagpipe.network),
                "my_as": bagpipe.autonomous_system,
                "peers": bagpipe.peers,
            },
            "dataplane_driver_ipvpn": {"dataplane_driver": "ovs", "mpls_interface": "*gre*"},
            "privsep": {
                "helper_command": f"{ROOTWRAP.format('')} privsep-helper {CONF_FILE.replace('=', ' ')}"
            },
        }
        listens = {"tcpSocket": {"host": "127.0.0.1", "port": 8082}}
        main = Process(command=["bagpipe-bgp", CONF_FILE], health=Health(ready=listens, alive=listens))
        parts = [*as_root(neutron), SWITCH, wired, Need(conf=conf)]
        agent(neutron, "bagpipe_bgp", main, parts, nodes=COMPUTE_NODES, strategy="OnDelete")


def _switch_agent(neutron: Neutron, needs: Sequence[Part]) -> None:
    spec, vpns = neutron.spec.ovs_agent, neutron.spec.runs("bagpipe_bgp")

    def wiring(override: OvsOverride) -> list[Part]:
        bridges = spec.bridges if override.bridges is None else override.bridges
        tunnels = host_address(override.tunnel_network or spec.tunnel_network)
        mpls = {"": Bridge(name="br-mpls")} if vpns else {}
        conf: Layer = {
            "ovs": {"bridge_mappings": mappings(bridges), "local_ip": tunnels, "datapath_type": spec.datapath}
        }
        return [Need(conf=conf), with_bridges({**bridges, **mpls}, spec.datapath)]

    conf: Layer = {
        "agent": {
            "tunnel_types": ["vxlan"],
            "l2_population": True,
            "arp_responder": True,
            "extensions": ["bagpipe_bgpvpn"] if vpns else None,
        },
        # Without a driver, security groups filter nothing.
        "securitygroup": {"firewall_driver": "openvswitch"},
    }
    agent(
        neutron,
        "ovs_agent",
        rpc_agent(neutron, "neutron-openvswitch-agent", "q-agent-notifier-tunnel-update"),
        [
            *needs,
            *as_root(neutron),
            SWITCH,
            NAMESPACES,
            SWITCH_RUNNING if spec.switch_pod else Part(),
            Need(conf=conf),
        ],
        label="neutron-ovs-agent",
        nodes=SWITCH_NODES,
        own={each.name: wiring(each) for each in (OvsOverride(name="default"), *spec.overrides)},
    )
