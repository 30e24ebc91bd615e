"""What nova is made of."""

import msgspec

from constructs_lib.charts.nova.compute import compute
from constructs_lib.charts.nova.consoles import consoles
from constructs_lib.charts.nova.ironic import compute_ironic
from constructs_lib.charts.nova.spec import NovaSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.parts import Pod, Process, Script
from constructs_lib.k8s.rolled_out import rolled_out, rollout_job
from constructs_lib.openstack.cache import cache
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Layer, Section, merge
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import NOVA, NOVA_METADATA, PLACEMENT
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, as_admin, catalog, internal
from constructs_lib.openstack.key_manager import key_manager
from constructs_lib.openstack.queue import answers_rpc, queue
from constructs_lib.openstack.schema import online_migrations, schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test

GRACE = 180
"""After SIGTERM a worker has `manager_shutdown_timeout`, 160 s, to finish its tasks."""
USAGE_REPORTS: Layer = {
    "DEFAULT": {"instance_usage_audit": True, "instance_usage_audit_period": "hour"},
    "notifications": {"notify_on_state_change": "vm_and_task_state"},
}
"""From these notifications, ceilometer learns the size and state of each server."""


def render(spec: NovaSpec, cloud: Cloud) -> Rendered:
    conf: Layer = {
        "DEFAULT": {"state_path": "/var/lib/nova"},
        "upgrade_levels": {"compute": "auto"},
        "glance": internal(cloud),
        **key_manager(cloud),
    }
    nova = Service("nova", spec, cloud, merge(conf, USAGE_REPORTS) if cloud.notifications else conf)
    sections = {"api_database": "nova", "database": "nova_cell1"}
    db = database(nova, spec.database, spec.db_init, sections, more=["nova_cell0"])
    mq = queue(nova, spec.queue, spec.rabbit_init)
    account = Account(nova, spec.keystone, spec.ks_user)
    listed = catalog(nova, spec.ks_endpoints, {"compute": ("nova", NOVA)})
    clients = account.clients(
        placement=internal(cloud),
        neutron=internal(cloud),
        cinder={"catalog_info": "volumev3::internalURL", "os_region_name": cloud.region},
        service_user={"send_service_user_token": True},
    )
    cells = Script(
        "constructs_lib.charts.nova.scripts.cells",
        arguments=[spec.database.names.get("nova_cell0", "nova_cell0")],
    )
    steps: list[list[str] | Script] = [
        ["nova-manage", "api_db", "sync"],
        cells,
        ["nova-manage", "db", "sync"],
    ]
    # The upgrade check calls placement and cinder.
    migrated = schema(nova, spec.db_sync, steps, [db, mq, clients])
    stored = [db, migrated]
    control = [*stored, mq, clients, cache(cloud)]

    # An API leaves a service record under its host's name, which nothing would ever remove.
    serving = [*control, Need(conf={"DEFAULT": {"host": "nova-api"}})]
    nova.api(
        spec.api,
        "api",
        NOVA,
        "nova.wsgi.osapi_compute",
        [*serving, account.checks_tokens("compute")],
        health="/",
        name="nova-api-osapi",
        label="os-api",
    )
    signed: Section = {
        "service_metadata_proxy": True,
        "metadata_proxy_shared_secret": nova.chart.credential(cloud.metadata_secret, "metadata-proxy-secret"),
    }
    nova.api(
        spec.metadata,
        "metadata",
        NOVA_METADATA,
        "nova.wsgi.metadata",
        [*serving, Need(conf={"neutron": signed})],
        health="/",
        name="nova-api-metadata",
    )
    for key, worker in (("conductor", spec.conductor), ("scheduler", spec.scheduler)):
        main = Process(command=[f"nova-{key}"], health=answers_rpc(nova, key, exchange="nova"))
        # The default is a process for each of the host's cores. Both exit when placement is away.
        parts = [*control, Need(conf={key: {"workers": 1}}), PLACEMENT.wait]
        nova.worker(worker, Pod(key=key, main=main, parts=parts, grace=GRACE))
    console_hosts = consoles(nova, [*stored, mq])
    # A conductor understands an older nova-compute, but not a newer one.
    conductors = rollout_job(nova.chart, spec.conductor_wait, "conductor_wait", "conductor")
    computing = [mq, clients, migrated, conductors, PLACEMENT.wait]
    compute(nova, [*computing, console_hosts], grace=GRACE)
    if spec.compute_ironic:
        needs = [*computing, account.clients(ironic=internal(cloud))]
        compute_ironic(nova, spec.compute_ironic, needs, grace=GRACE)

    online = [["nova-manage", "db", "online_data_migrations"]]
    online_migrations(nova, spec.online_migrations, online, [*stored, mq])
    smoke_test(nova, spec.smoke_test, {"compute": ["/flavors", "/servers", "/os-hypervisors"]}, [listed])

    discover = Process(command=["nova-manage", "cell_v2", "discover_hosts", "--verbose"])
    at_once = [*stored, mq, rolled_out(nova.chart)]
    nova.job(spec.discover_hosts, Pod(key="discover_hosts", main=discover, parts=at_once))
    nova.cron_job(
        spec.cell_setup, Pod(key="cell_setup", main=discover, parts=[*stored, mq]), schedule="*/5 * * * *"
    )
    clean = Process(command=Script("constructs_lib.charts.nova.scripts.clean_services"))
    nova.cron_job(
        spec.service_cleaner,
        Pod(key="service_cleaner", main=clean, parts=[*stored, mq]),
        schedule="17 * * * *",
    )
    if spec.archive:
        settings = {"days": spec.archive.after_days, "purge": spec.archive.purge}
        archive = Process(command=Script("constructs_lib.charts.nova.scripts.archive", settings))
        pod = Pod(key="archive", name="nova-archive-deleted-rows", main=archive, parts=[*stored, mq])
        nova.cron_job(spec.archive, pod, schedule="30 2 * * *", deadline=6 * 3600)
    if spec.flavors:
        flavors = {"flavors": msgspec.to_builtins(spec.flavors)}
        script = "constructs_lib.charts.nova.scripts.flavors"
        as_admin(nova, spec.bootstrap, "bootstrap", script, flavors, [listed, NOVA.wait])
    return nova.objects()
