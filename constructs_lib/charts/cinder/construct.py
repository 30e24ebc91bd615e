from constructs_lib.cdk.chart import ApiServiceChart, Component
from constructs_lib.charts.cinder.spec import CinderSpec


class Cinder(ApiServiceChart[CinderSpec]):
    """OpenStack Block Storage."""

    chart_name = "cinder"

    api: Component
    scheduler: Component
    volume: Component
    backup: Component
    rabbit_init: Component
    internal_tenant: Component
    bootstrap: Component
    online_migrations: Component
    volume_usage_audit: Component
    service_cleaner: Component
    purge: Component
