from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.heat.spec import HeatSpec


class Heat(SpecChart[HeatSpec]):
    """OpenStack Orchestration."""

    chart_name = "heat"

    api: Component
    cfn: Component
    engine: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    ks_user: Component
    ks_endpoints: Component
    smoke_test: Component
    rabbit_init: Component
    key_setup: Component
    domain_user: Component
    trusts: Component
    engine_cleaner: Component
    purge: Component
