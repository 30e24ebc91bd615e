from constructs_lib.cdk.chart import ApiServiceChart, Component
from constructs_lib.charts.placement.spec import PlacementSpec


class Placement(ApiServiceChart[PlacementSpec]):
    """OpenStack Placement."""

    chart_name = "placement"

    api: Component
    online_migrations: Component
