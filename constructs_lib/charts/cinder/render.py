"""What cinder is made of."""

from constructs_lib.charts.cinder.access import STATE
from constructs_lib.charts.cinder.backup import backup
from constructs_lib.charts.cinder.spec import CinderSpec, VolumeType
from constructs_lib.charts.cinder.volume import volume
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.parts import Part, Pod, Process, Script, empty_dir
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Layer
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import CINDER
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, as_admin, catalog
from constructs_lib.openstack.key_manager import key_manager
from constructs_lib.openstack.queue import answers_rpc, queue
from constructs_lib.openstack.schema import online_migrations, schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test

SCRIPTS = "constructs_lib.charts.cinder.scripts"
TENANT = {"name": "internal_cinder", "domain_id": "default"}


def render(spec: CinderSpec, cloud: Cloud) -> Rendered:
    conf: Layer = {
        "DEFAULT": {
            "state_path": STATE,
            # OpenStack-Helm's. A driver finds a volume's data by this name, so it must never change.
            "volume_name_template": "%s",
            "glance_catalog_info": "image:glance:internalURL",
        },
        **key_manager(cloud),
    }
    cinder = Service("cinder", spec, cloud, conf)
    db = database(cinder, spec.database, spec.db_init, {"database": "cinder"})
    mq = queue(cinder, spec.queue, spec.rabbit_init)
    account = Account(cinder, spec.keystone, spec.ks_user)
    listed = catalog(cinder, spec.ks_endpoints, {"volumev3": ("cinderv3", CINDER)})
    migrated = schema(cinder, spec.db_sync, [["cinder-manage", "db", "sync"]], [db])
    stored = [db, migrated]
    online_migrations(
        cinder, spec.online_migrations, [["cinder-manage", "db", "online_data_migrations"]], stored
    )
    clients = account.clients(
        nova={"interface": "internal", "region_name": cloud.region},
        # Only a service may ask where an image is, which lets Ceph clone it.
        glance={"region_name": cloud.region},
        service_user={"send_service_user_token": True},
    )
    locks = Need(
        conf={"coordination": {"backend_url": spec.cluster.locks if spec.cluster else "file:///tmp/locks"}}
    )
    working = [*stored, mq, clients, locks]

    cinder.api(spec.api, "api", CINDER, "cinder.wsgi.api", [*working, account.checks_tokens("volumev3")])
    # Each has its pod's name: one that shared a name would, on starting, fail the other's requests.
    scheduler = Process(command=["cinder-scheduler"], health=answers_rpc(cinder, "cinder-scheduler"))
    cinder.worker(spec.scheduler, Pod(key="scheduler", main=scheduler, parts=[*stored, mq], grace=70))
    tenant = as_admin(
        cinder, spec.internal_tenant, "internal_tenant", f"{SCRIPTS}.tenant", {"tenant": TENANT}
    )
    ids = Process(
        name="internal-tenant",
        command=Script(f"{SCRIPTS}.tenant_ids", {"tenant": TENANT}),
        volumes=[empty_dir("/etc/cinder", memory=True)],
    )
    volume(cinder, [*working, tenant, Part(init=[ids] if spec.internal_tenant.enabled else [])])
    backup(cinder, working)

    if spec.api.enabled:
        settings = {"types": _types(spec), "tenant": TENANT if spec.internal_tenant.enabled else None}
        as_admin(cinder, spec.bootstrap, "bootstrap", f"{SCRIPTS}.bootstrap", settings, [listed, CINDER.wait])
    smoke_test(cinder, spec.smoke_test, {"volumev3": ["/volumes", "/types", "/os-services"]}, [listed])
    audit = Process(command=["cinder-volume-usage-audit", "--send_actions"])
    hourly = Need(conf={"DEFAULT": {"volume_usage_audit_period": "hour"}})
    pod = Pod(key="volume_usage_audit", main=audit, parts=[*stored, mq, hourly])
    cinder.cron_job(spec.volume_usage_audit, pod, schedule="5 * * * *")
    clean = Process(command=Script(f"{SCRIPTS}.clean_services"))
    cinder.cron_job(
        spec.service_cleaner, Pod(key="service_cleaner", main=clean, parts=stored), schedule="23 * * * *"
    )
    if spec.purge:
        purge = Process(command=["cinder-manage", "db", "purge", str(spec.purge.after_days)])
        pod = Pod(key="purge", name="cinder-db-purge", main=purge, parts=stored)
        cinder.cron_job(spec.purge, pod, schedule="0 0 * * *", deadline=6 * 3600)
    return cinder.objects()


def _types(spec: CinderSpec) -> Json:
    types = spec.volume_types
    if types is None:
        types = {name: VolumeType(backend=name) for name in spec.backend_names}
    return {
        name: {
            "fields": present(description=each.description, is_public=each.public),
            "extra_specs": {**each.properties, **present(volume_backend_name=each.backend)},
        }
        for name, each in types.items()
    }
