from constructs_lib.cdk.chart import ApiServiceChart, Component
from constructs_lib.charts.barbican.spec import BarbicanSpec


class Barbican(ApiServiceChart[BarbicanSpec]):
    """OpenStack Key Manager."""

    chart_name = "barbican"

    api: Component
    worker: Component
    rabbit_init: Component
    key_setup: Component
