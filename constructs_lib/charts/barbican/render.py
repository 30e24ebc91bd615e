"""What barbican is made of."""

from constructs_lib.charts.barbican.spec import BarbicanSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.parts import Pod, Process
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Encoded, Layer, late
from constructs_lib.openstack.connections import holds_connection
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import BARBICAN
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, catalog
from constructs_lib.openstack.keys import encryption_key
from constructs_lib.openstack.queue import queue
from constructs_lib.openstack.schema import schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test

NOT_BASE64 = r"^\w+/=-"


def render(spec: BarbicanSpec, cloud: Cloud) -> Rendered:
    conf: Layer = {
        # With none, a secret's URL has the host by which the client came.
        "DEFAULT": {"host_href": ""},
        # The old policy lets no ordinary member store a secret, and so none encrypt a volume.
        "oslo_policy": {"enforce_new_defaults": True},
    }
    barbican = Service("barbican", spec, cloud, conf)
    db = database(barbican, spec.database, spec.db_init, {"database": "barbican"})
    account = Account(barbican, spec.keystone, spec.ks_user, roles=["service"])
    listed = catalog(barbican, spec.ks_endpoints, {"key-manager": ("barbican", BARBICAN)})
    migrated = schema(barbican, spec.db_sync, [["barbican-manage", "db", "upgrade"]], [db])
    key = encryption_key(
        barbican, spec.encryption_key, spec.key_setup, db, tables=["kek_data"], form="fernet"
    )
    needs = [db, migrated, _keys([key, *spec.old_encryption_keys])]

    if spec.worker and spec.worker.enabled:
        needs += [queue(barbican, spec.queue, spec.rabbit_init), Need(conf={"queue": {"enable": True}})]
        # All workers answer to one name, so a call could not test this one.
        main = Process(command=["barbican-worker"], health=holds_connection(cloud.queue.amqp_port))
        barbican.worker(spec.worker, Pod(key="worker", main=main, parts=needs))
    barbican.api(
        spec.api, "api", BARBICAN, "barbican.wsgi.api", [*needs, account.checks_tokens("key-manager")]
    )
    smoke_test(barbican, spec.smoke_test, {"key-manager": ["/v1/secrets"]}, [listed])
    return barbican.objects()


def _keys(keys: list[SecretRef]) -> Need:
    """A line for each. The first encrypts."""
    lines = [piece for key in keys for piece in ("\nkek = ", Encoded(key, "line", NOT_BASE64))]
    return Need(files={"barbican.conf.d/keys.conf": late("[simple_crypto_plugin]", *lines, "\n")})
