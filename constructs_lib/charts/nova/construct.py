from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.nova.spec import NovaSpec


class Nova(SpecChart[NovaSpec]):
    """OpenStack Compute."""

    chart_name = "nova"

    api: Component
    metadata: Component
    conductor: Component
    scheduler: Component
    novncproxy: Component
    spiceproxy: Component
    serialproxy: Component
    compute: Component
    compute_ironic: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    rabbit_init: Component
    ks_user: Component
    ks_endpoints: Component
    conductor_wait: Component
    online_migrations: Component
    smoke_test: Component
    discover_hosts: Component
    bootstrap: Component
    cell_setup: Component
    service_cleaner: Component
    archive: Component
