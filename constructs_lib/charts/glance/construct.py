from constructs_lib.cdk.chart import ApiServiceChart, Component
from constructs_lib.charts.glance.spec import GlanceSpec


class Glance(ApiServiceChart[GlanceSpec]):
    """OpenStack Image."""

    chart_name = "glance"

    api: Component
    rabbit_init: Component
    metadefs_load: Component
    bootstrap: Component
