from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.cinder.spec import CinderSpec


class Cinder(SpecChart[CinderSpec]):
    """OpenStack Block Storage."""

    chart_name = "cinder"

    api: Component
    scheduler: Component
    volume: Component
    backup: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    rabbit_init: Component
    ks_user: Component
    ks_endpoints: Component
    internal_tenant: Component
    bootstrap: Component
    online_migrations: Component
    smoke_test: Component
    volume_usage_audit: Component
    service_cleaner: Component
    purge: Component
