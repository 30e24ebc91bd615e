from constructs_lib.cdk.chart import ApiServiceChart, Component
from constructs_lib.charts.neutron.spec import NeutronSpec


class Neutron(ApiServiceChart[NeutronSpec]):
    """OpenStack Networking."""

    chart_name = "neutron"

    server: Component
    rpc_server: Component
    periodic_workers: Component
    ovs_agent: Component
    dhcp_agent: Component
    l3_agent: Component
    metadata_agent: Component
    netns_cleanup: Component
    ovn_maintenance: Component
    ovn_metadata_agent: Component
    ovn_vpn_agent: Component
    sriov_agent: Component
    l2gw_agent: Component
    bagpipe_bgp: Component
    ironic_agent: Component
    rabbit_init: Component
    bootstrap: Component
