"""The options of ML2 and the service plugins, which every server reads."""

from constructs_lib.charts.neutron.spec import NeutronSpec
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Layer, Multi
from constructs_lib.openstack.etc import Need

_DRIVERS = {"openvswitch": ["openvswitch", "l2population"], "ovn": ["ovn"], "none": []}
_AGENT_DRIVERS = {"sriov_agent": "sriovnicswitch", "ironic_agent": "baremetal"}
_AGENT_PLUGINS = {
    "ovn_vpn_agent": (
        "ovn-vpnaas",
        "VPN:strongswan:neutron_vpnaas.services.vpn.service_drivers.ovn_ipsec.IPsecOvnVPNDriver",
    ),
    "l2gw_agent": (
        "l2gw",
        "L2GW:l2gw:networking_l2gw.services.l2gateway.service_drivers.rpc_l2gw.L2gwRpcDriver",
    ),
    "bagpipe_bgp": (
        "bgpvpn",
        "BGPVPN:BaGPipe:networking_bgpvpn.neutron.services.service_drivers.bagpipe.bagpipe_v2"
        ".BaGPipeBGPVPNDriver",
    ),
}


def plugin(spec: NeutronSpec, cloud: Cloud) -> Need:
    ovn, physical = spec.backend == "ovn", spec.provider_networks
    tunnel = "geneve" if ovn else "vxlan"
    drivers = [*_DRIVERS[spec.backend], *(name for key, name in _AGENT_DRIVERS.items() if spec.runs(key))]
    services = [each for key, each in _AGENT_PLUGINS.items() if spec.runs(key)]
    vlans = [
        entry
        for name, network in physical.items()
        for entry in [f"{name}:{each.first}:{each.last}" for each in network.project_vlans] or [name]
    ]
    for_projects = ["vlan"] if any(each.project_vlans for each in physical.values()) else []
    tunnels = spec.ovs_agent.tunnel_network
    conf: Layer = {
        "DEFAULT": {
            "core_plugin": "ml2",
            "service_plugins": ["ovn-router" if ovn else "router", *(name for name, _ in services)],
            "rpc_workers": 1,
        },
        "service_providers": {"service_provider": Multi(multi=[f"{each}:default" for _, each in services])},
        "ml2": {
            # VXLAN stays under OVN, for a cloud that came from Open vSwitch.
            "type_drivers": sorted({"flat", "vlan", "vxlan", tunnel}),
            "project_network_types": [*for_projects, tunnel],
            "extension_drivers": ["port_security"],
            "mechanism_drivers": drivers,
            "overlay_ip_version": 6 if (":" in tunnels if tunnels else cloud.ip_family == "IPv6") else 4,
            "physical_network_mtus": [f"{name}:{each.mtu}" for name, each in physical.items() if each.mtu],
        },
        "ml2_type_flat": {"flat_networks": list(physical)},
        "ml2_type_vlan": {"network_vlan_ranges": vlans},
        # Room for OVN's option in Geneve's header.
        f"ml2_type_{tunnel}": {"vni_ranges": ["1:10000"], **({"max_header_size": 38} if ovn else {})},
    }
    # The servers also look for ML2's own file unless they are told otherwise.
    return Need(conf=conf, env={"OS_NEUTRON_CONFIG_FILES": "neutron.conf"})
