"""What keystone is made of."""

from constructs_lib.charts.keystone.admin import bootstrap
from constructs_lib.charts.keystone.domains import domains
from constructs_lib.charts.keystone.keys import keys
from constructs_lib.charts.keystone.spec import KeystoneSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.openstack.cache import cache
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import KEYSTONE
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.queue import notifies, queue
from constructs_lib.openstack.schema import online_migrations, schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test


def render(spec: KeystoneSpec, cloud: Cloud) -> Rendered:
    keystone = Service("keystone", spec, cloud)
    db = database(keystone, spec.database, spec.db_init, {"database": "keystone"})
    # Before it has read any config, the upgrade check exits if the default folder of the keys is empty.
    no_keys = Need(files={"fernet-keys/none": ""})
    expand, contract = ([["keystone-manage", "db_sync", phase]] for phase in ("--expand", "--contract"))
    stored = [db, schema(keystone, spec.db_sync, expand, [db, no_keys])]
    # What writes to the database must reach the cache too, or the API would serve what is stale.
    cached = [*stored, cache(cloud)]
    keyed = keys(keystone, cached)
    needs = [*cached, keyed, bootstrap(keystone, [*cached, keyed]), domains(spec, keyed)]
    if notifies(keystone):
        needs.append(queue(keystone, spec.queue, spec.rabbit_init))
    keystone.api(spec.api, "api", KEYSTONE, "keystone.wsgi.api", needs)
    online_migrations(keystone, spec.online_migrations, contract, stored)
    smoke_test(keystone, spec.smoke_test, {"identity": ["/domains", "/endpoints"]})
    return keystone.objects()
