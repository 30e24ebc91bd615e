from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.barbican.spec import BarbicanSpec


class Barbican(SpecChart[BarbicanSpec]):
    """OpenStack Key Manager."""

    chart_name = "barbican"

    api: Component
    worker: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    ks_user: Component
    ks_endpoints: Component
    smoke_test: Component
    rabbit_init: Component
    key_setup: Component
