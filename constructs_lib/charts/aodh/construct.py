from constructs_lib.cdk.chart import ApiServiceChart, Component
from constructs_lib.charts.aodh.spec import AodhSpec


class Aodh(ApiServiceChart[AodhSpec]):
    """OpenStack Alarming."""

    chart_name = "aodh"

    api: Component
    evaluator: Component
    listener: Component
    notifier: Component
    rabbit_init: Component
    alarm_cleaner: Component
