from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.placement.spec import PlacementSpec


class Placement(SpecChart[PlacementSpec]):
    """OpenStack Placement."""

    chart_name = "placement"

    api: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    online_migrations: Component
    ks_user: Component
    ks_endpoints: Component
    smoke_test: Component
