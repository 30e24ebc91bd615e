from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.ceilometer.spec import CeilometerSpec


class Ceilometer(SpecChart[CeilometerSpec]):
    """OpenStack Telemetry."""

    chart_name = "ceilometer"

    central: Component
    compute: Component
    ipmi: Component
    notification: Component
    credentials: Component
    db_sync: Component
    rabbit_init: Component
    ks_user: Component
