from constructs_lib.cdk.chart import ApiServiceChart, Component
from constructs_lib.charts.heat.spec import HeatSpec


class Heat(ApiServiceChart[HeatSpec]):
    """OpenStack Orchestration."""

    chart_name = "heat"

    api: Component
    cfn: Component
    engine: Component
    rabbit_init: Component
    key_setup: Component
    domain_user: Component
    trusts: Component
    engine_cleaner: Component
    purge: Component
