"""What aodh is made of."""

from constructs_lib.charts.aodh.spec import AodhSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.parts import Pod, Process
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Section
from constructs_lib.openstack.connections import holds_connection
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import AODH
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, catalog
from constructs_lib.openstack.queue import telemetry_queue
from constructs_lib.openstack.schema import schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test


def render(spec: AodhSpec, cloud: Cloud) -> Rendered:
    aodh = Service("aodh", spec, cloud)
    db = database(aodh, spec.database, spec.db_init, {"database": "aodh"})
    mq = telemetry_queue(aodh, spec.queue, spec.rabbit_init)
    account = Account(aodh, spec.keystone, spec.ks_user)
    listed = catalog(aodh, spec.ks_endpoints, {"alarming": ("aodh", AODH)})
    client = account.clients(service_credentials={"region_name": cloud.region, "interface": "internal"})
    migrated = schema(aodh, spec.db_sync, [["aodh-dbsync"]], [db])

    # A user's alarm may cover the measures that this project, ceilometer's, has stored for that user.
    meters: Section = {
        "gnocchi_external_project_owner": spec.keystone.project,
        "gnocchi_external_domain_name": spec.keystone.domain,
    }
    needs = [db, migrated, mq, client, account.checks_tokens("alarming"), Need(conf={"api": meters})]
    aodh.api(spec.api, "api", AODH, "aodh.wsgi.api", needs)
    for key, worker, parts, port in (
        ("evaluator", spec.evaluator, [db, client], cloud.database.port),
        ("listener", spec.listener, [db], cloud.queue.amqp_port),
        ("notifier", spec.notifier, [client], cloud.queue.amqp_port),
    ):
        main = Process(command=[f"aodh-{key}"], health=holds_connection(port))
        aodh.worker(worker, Pod(key=key, main=main, parts=[*parts, migrated, mq]))

    if cleaner := spec.alarm_cleaner:
        expiry: Section = {
            "alarm_history_time_to_live": cleaner.after_days * 86400,
            "alarm_histories_delete_batch_size": 0,
        }
        pod = Pod(
            key="alarm_cleaner",
            name="aodh-alarms-cleaner",
            label="alarms-cleaner",
            main=Process(command=["aodh-expirer"]),
            parts=[db, migrated, Need(conf={"database": expiry})],
        )
        aodh.cron_job(cleaner, pod, schedule="40 3 * * *")
    smoke_test(aodh, spec.smoke_test, {"alarming": ["/v2/alarms"]}, [listed])
    return aodh.objects()
