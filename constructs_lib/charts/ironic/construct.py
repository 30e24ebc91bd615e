from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.ironic.spec import IronicSpec


class Ironic(SpecChart[IronicSpec]):
    """OpenStack Bare Metal."""

    chart_name = "ironic"

    api: Component
    conductor: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    ks_user: Component
    ks_endpoints: Component
    smoke_test: Component
    online_migrations: Component
    rabbit_init: Component
    cleaning_network: Component
