from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.gnocchi.spec import GnocchiSpec


class Gnocchi(SpecChart[GnocchiSpec]):
    """The time-series database of OpenStack's telemetry."""

    chart_name = "gnocchi"

    api: Component
    metricd: Component
    statsd: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    ks_user: Component
    ks_endpoints: Component
    smoke_test: Component
    resource_cleaner: Component
