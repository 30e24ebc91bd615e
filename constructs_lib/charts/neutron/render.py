"""What neutron is made of."""

import msgspec

from constructs_lib.charts.neutron import openvswitch, ovn
from constructs_lib.charts.neutron.host import CONF_FILE, SCRIPTS, rpc_agent
from constructs_lib.charts.neutron.plugin import plugin
from constructs_lib.charts.neutron.spec import NeutronSpec
from constructs_lib.charts.neutron.sriov import sriov_agent
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.parts import Part, Pod, Process
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.connections import holds_connection
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import NEUTRON
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, as_admin, catalog, internal
from constructs_lib.openstack.ovn import NORTHBOUND
from constructs_lib.openstack.queue import queue
from constructs_lib.openstack.schema import schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test

STARTED = Need(files={"uwsgi.ini": "[uwsgi]\nstart-time = %t\n"})
"""OVN's driver tells this run's workers from earlier ones by the time. uwsgi fills it in only in a file."""


def render(spec: NeutronSpec, cloud: Cloud) -> Rendered:
    neutron = Service("neutron", spec, cloud)
    db = database(neutron, spec.database, spec.db_init, {"database": "neutron"})
    mq = queue(neutron, spec.queue, spec.rabbit_init)
    account = Account(neutron, spec.keystone, spec.ks_user)
    listed = catalog(neutron, spec.ks_endpoints, {"network": ("neutron", NEUTRON)})
    ml2 = plugin(spec, cloud)
    migrated = schema(neutron, spec.db_sync, [["neutron-db-manage", "upgrade", "heads"]], [db, ml2])
    # An agent whose first call comes before the servers waits up to two minutes to try again.
    calls = [mq, migrated, NEUTRON.wait if spec.server.enabled else Part()]
    backend: list[Part] = []
    if spec.backend == "openvswitch":
        backend = [openvswitch.REDUNDANT]
        openvswitch.agents(neutron, calls)
    elif spec.backend == "ovn":
        backend = ovn.databases(neutron)
        ovn.agents(neutron, [*backend, migrated], calls)
    inside = {"region_name": cloud.region, "endpoint_type": "internal"}
    control = [db, migrated, mq, ml2, *backend, account.clients(nova=inside, placement=inside)]

    neutron.api(
        spec.server,
        "server",
        NEUTRON,
        "neutron.wsgi.api",
        [*control, account.checks_tokens("network"), STARTED],
        arguments=["--ini=/etc/neutron/uwsgi.ini"],
    )
    main = rpc_agent(neutron, "neutron-rpc-server", "q-plugin")
    neutron.worker(spec.rpc_server, Pod(key="rpc_server", label="rpc_server", main=main, parts=control))
    main = Process(command=["neutron-periodic-workers"], health=holds_connection(cloud.database.port))
    neutron.worker(spec.periodic_workers, Pod(key="periodic_workers", main=main, parts=control))
    if spec.runs("ovn_maintenance"):
        port = int(NORTHBOUND.remotes(cloud)[0].rpartition(":")[2])
        main = Process(command=["neutron-ovn-maintenance-worker"], health=holds_connection(port))
        neutron.worker(spec.ovn_maintenance, Pod(key="ovn_maintenance", main=main, parts=control))
    if spec.sriov_agent:
        sriov_agent(neutron, spec.sriov_agent, calls)
    if spec.ironic_agent:
        main = Process(
            command=["ironic-neutron-agent", CONF_FILE], health=holds_connection(cloud.queue.amqp_port)
        )
        parts = [mq, migrated, *backend, account.clients(ironic=internal(cloud), neutron=internal(cloud))]
        neutron.worker(spec.ironic_agent, Pod(key="ironic_agent", main=main, parts=parts))

    if spec.networks:
        settings = {"networks": msgspec.to_builtins(spec.networks)}
        as_admin(
            neutron, spec.bootstrap, "bootstrap", f"{SCRIPTS}.networks", settings, [listed, NEUTRON.wait]
        )
    smoke_test(neutron, spec.smoke_test, {"network": ["/v2.0/networks", "/v2.0/agents"]}, [listed])
    return neutron.objects()
