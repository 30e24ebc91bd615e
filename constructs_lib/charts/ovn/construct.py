from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.ovn.spec import OvnSpec


class Ovn(SpecChart[OvnSpec]):
    """OVN: its databases, northd and the controllers on the hosts."""

    chart_name = "ovn"

    northbound: Component
    southbound: Component
    northd: Component
    controller: Component
    credentials: Component
