from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.glance.spec import GlanceSpec


class Glance(SpecChart[GlanceSpec]):
    """OpenStack Image."""

    chart_name = "glance"

    api: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    rabbit_init: Component
    ks_user: Component
    ks_endpoints: Component
    metadefs_load: Component
    bootstrap: Component
    smoke_test: Component
