from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.ceph_clients.spec import CephClientsSpec


class CephClients(SpecChart[CephClientsSpec]):
    """Connects a cloud to Ceph. An app gets one by itself; to change it, add yours before any other chart."""

    chart_name = "ceph-clients"

    pools: Component
    sync: Component
    set_up: Component
