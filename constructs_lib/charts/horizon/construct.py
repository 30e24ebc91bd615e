from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.horizon.spec import HorizonSpec


class Horizon(SpecChart[HorizonSpec]):
    """OpenStack Dashboard."""

    chart_name = "horizon"

    server: Component
    credentials: Component
