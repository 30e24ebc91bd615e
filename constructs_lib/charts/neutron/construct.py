from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.neutron.spec import NeutronSpec


class Neutron(SpecChart[NeutronSpec]):
    """OpenStack Networking."""

    chart_name = "neutron"

    server: Component
    rpc_server: Component
    periodic_workers: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    rabbit_init: Component
    ks_user: Component
    ks_endpoints: Component
