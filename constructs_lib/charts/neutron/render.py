"""What neutron is made of."""

from constructs_lib.charts.neutron.spec import NeutronSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.parts import Pod, Process
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Layer
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import NEUTRON
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, catalog
from constructs_lib.openstack.queue import answers_rpc, queue
from constructs_lib.openstack.schema import schema
from constructs_lib.openstack.service import Service


def render(spec: NeutronSpec, cloud: Cloud) -> Rendered:
    neutron = Service("neutron", spec, cloud)
    db = database(neutron, spec.database, spec.db_init, {"database": "neutron"})
    mq = queue(neutron, spec.queue, spec.rabbit_init)
    account = Account(neutron, spec.keystone, spec.ks_user)
    catalog(neutron, spec.ks_endpoints, {"network": ("neutron", NEUTRON)})
    conf: Layer = {
        "DEFAULT": {"core_plugin": "ml2", "service_plugins": ["router"], "rpc_workers": 1},
        "ml2": {
            "type_drivers": ["flat", "vlan", "vxlan"],
            "project_network_types": ["vxlan"],
            "extension_drivers": ["port_security"],
            "mechanism_drivers": ["openvswitch", "l2population"] if spec.backend == "openvswitch" else None,
        },
        "ml2_type_vxlan": {"vni_ranges": ["1:65535"]},
    }
    # The servers also look for ML2's own file unless they are told otherwise.
    plugin = Need(conf=conf, env={"OS_NEUTRON_CONFIG_FILES": "neutron.conf"})
    migrated = schema(neutron, spec.db_sync, [["neutron-db-manage", "upgrade", "heads"]], [db, plugin])
    inside = {"region_name": cloud.region, "endpoint_type": "internal"}
    control = [db, migrated, mq, plugin, account.clients(nova=inside, placement=inside)]
    neutron.api(
        spec.server,
        "server",
        NEUTRON,
        "neutron.wsgi.api",
        [*control, account.checks_tokens("network")],
        arguments=["--set=start-time=%t"],
    )
    rpc = Process(command=["neutron-rpc-server"], health=answers_rpc(neutron, "q-plugin", exchange="neutron"))
    neutron.worker(spec.rpc_server, Pod(key="rpc_server", label="rpc_server", main=rpc, parts=control))
    periodic = Process(command=["neutron-periodic-workers"])
    neutron.worker(spec.periodic_workers, Pod(key="periodic_workers", main=periodic, parts=control))
    return neutron.objects()
