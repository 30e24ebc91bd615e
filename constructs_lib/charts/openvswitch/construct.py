from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.openvswitch.spec import OpenvswitchSpec


class Openvswitch(SpecChart[OpenvswitchSpec]):
    """Open vSwitch."""

    chart_name = "openvswitch"

    server: Component
