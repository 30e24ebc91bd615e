from constructs_lib.cdk.chart import ApiServiceChart, Component
from constructs_lib.charts.gnocchi.spec import GnocchiSpec


class Gnocchi(ApiServiceChart[GnocchiSpec]):
    """The time-series database of OpenStack's telemetry."""

    chart_name = "gnocchi"

    api: Component
    metricd: Component
    statsd: Component
    resource_cleaner: Component
