from constructs_lib.cdk.chart import ApiServiceChart, Component
from constructs_lib.charts.ironic.spec import IronicSpec


class Ironic(ApiServiceChart[IronicSpec]):
    """OpenStack Bare Metal."""

    chart_name = "ironic"

    api: Component
    conductor: Component
    online_migrations: Component
    rabbit_init: Component
    cleaning_network: Component
