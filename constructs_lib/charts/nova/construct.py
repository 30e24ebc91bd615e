from constructs_lib.cdk.chart import ApiServiceChart, Component
from constructs_lib.charts.nova.spec import NovaSpec


class Nova(ApiServiceChart[NovaSpec]):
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
    rabbit_init: Component
    conductor_wait: Component
    online_migrations: Component
    discover_hosts: Component
    bootstrap: Component
    cell_setup: Component
    service_cleaner: Component
    archive: Component
