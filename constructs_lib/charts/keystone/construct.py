from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.keystone.spec import KeystoneSpec


class Keystone(SpecChart[KeystoneSpec]):
    """OpenStack Identity."""

    chart_name = "keystone"

    api: Component
    credentials: Component
    db_init: Component
    db_sync: Component
    online_migrations: Component
    rabbit_init: Component
    key_setup: Component
    bootstrap: Component
    fernet_rotate: Component
    credential_rotate: Component
    smoke_test: Component
