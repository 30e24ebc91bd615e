from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.aodh.spec import AodhSpec


class Aodh(SpecChart[AodhSpec]):
    """OpenStack Alarming."""

    chart_name = "aodh"

    api: Component
    evaluator: Component
    listener: Component
    notifier: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    ks_user: Component
    ks_endpoints: Component
    smoke_test: Component
    rabbit_init: Component
    alarm_cleaner: Component
