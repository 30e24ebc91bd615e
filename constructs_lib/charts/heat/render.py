"""What heat is made of."""

from constructs_lib.charts.heat.spec import HeatSpec
from constructs_lib.charts.heat.users import stack_domain, trustee
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.parts import Pod, Process
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Layer, Section
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import HEAT, HEAT_CFN
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, auth_url, catalog
from constructs_lib.openstack.keys import encryption_key
from constructs_lib.openstack.queue import answers_rpc, queue
from constructs_lib.openstack.schema import schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test

GRACE = 600
"""A stack whose engine is killed in the middle of a resource fails."""


def render(spec: HeatSpec, cloud: Cloud) -> Rendered:
    conf: Layer = {
        # Guests are given the addresses of heat and Keystone, and are outside the cluster.
        "DEFAULT": {"region_name_for_services": cloud.region, "server_keystone_endpoint_type": "public"},
        "clients_heat": {"endpoint_type": "publicURL"},
        "clients": {"endpoint_type": "internalURL"},
        "clients_keystone": {"auth_uri": auth_url(cloud)},
    }
    heat = Service("heat", spec, cloud, conf)
    db = database(heat, spec.database, spec.db_init, {"database": "heat"})
    mq = queue(heat, spec.queue, spec.rabbit_init)
    account = Account(heat, spec.keystone, spec.ks_user)
    entries = {"orchestration": ("heat", HEAT), "cloudformation": ("heat-cfn", HEAT_CFN)}
    listed = catalog(heat, spec.ks_endpoints, entries)
    migrated = schema(heat, spec.db_sync, [["heat-manage", "db_sync"]], [db])

    # The APIs only pass requests to an engine, so they get neither the database nor the key.
    front = [migrated, mq]
    heat.api(spec.api, "api", HEAT, "heat.wsgi.api", [*front, account.checks_tokens("orchestration")])
    # heat adds `/v3` to Keystone's address, even to the catalog's, which has it.
    keystone = {"endpoint_override": auth_url(cloud).rstrip("/").removesuffix("/v3")}
    signatures = [account.checks_tokens("cloudformation"), account.clients(ec2authtoken=keystone)]
    heat.api(spec.cfn, "cfn", HEAT_CFN, "heat.wsgi.cfn", [*front, *signatures])

    key = encryption_key(heat, spec.encryption_key, spec.key_setup, db, tables=["stack"], form="hex32")
    options: Section = {
        "auth_encryption_key": key,
        "num_engine_workers": 1,
        "graceful_shutdown_timeout": GRACE - 10,
    }
    main = Process(command=["heat-engine"], health=answers_rpc(heat, "engine", exchange="heat"))
    parts = [db, migrated, mq, stack_domain(heat), trustee(heat), Need(conf={"DEFAULT": options})]
    heat.worker(spec.engine, Pod(key="engine", main=main, parts=parts, grace=GRACE))

    clean = Process(command=["heat-manage", "service", "clean"])
    heat.cron_job(
        spec.engine_cleaner,
        Pod(key="engine_cleaner", main=clean, parts=[db, migrated]),
        schedule="23 * * * *",
    )
    if spec.purge:
        purge = Process(command=["heat-manage", "purge_deleted", str(spec.purge.after_days)])
        pod = Pod(
            key="purge", name="heat-purge-deleted", label="purge-deleted", main=purge, parts=[db, migrated]
        )
        heat.cron_job(spec.purge, pod, schedule="20 3 * * *")
    smoke_test(heat, spec.smoke_test, {"orchestration": ["/stacks"]}, [listed])
    return heat.objects()
