"""What placement is made of."""

from constructs_lib.charts.placement.spec import PlacementSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import PLACEMENT
from constructs_lib.openstack.identity import Account, catalog
from constructs_lib.openstack.schema import online_migrations, schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test


def render(spec: PlacementSpec, cloud: Cloud) -> Rendered:
    placement = Service("placement", spec, cloud)
    db = database(placement, spec.database, spec.db_init, {"placement_database": "placement"})
    account = Account(placement, spec.keystone, spec.ks_user)
    listed = catalog(placement, spec.ks_endpoints, {"placement": ("placement", PLACEMENT)})
    stored = [db, schema(placement, spec.db_sync, [["placement-manage", "db", "sync"]], [db])]
    # nova's workers wait for this Service, and exit if they then do not find it in the catalog.
    needs = [*stored, account.checks_tokens("placement"), listed]
    placement.api(spec.api, "api", PLACEMENT, "placement.wsgi.api", needs, health="/")
    steps = [["placement-manage", "db", "online_data_migrations"]]
    online_migrations(placement, spec.online_migrations, steps, stored)
    smoke_test(placement, spec.smoke_test, {"placement": ["/resource_providers"]}, [listed])
    return placement.objects()
