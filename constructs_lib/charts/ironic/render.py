"""What ironic is made of."""

from constructs_lib.charts.ironic.conductor import conductor
from constructs_lib.charts.ironic.spec import CleaningNetwork, IronicSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.objects import present
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Section
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import IRONIC, NEUTRON
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, as_admin, catalog, internal
from constructs_lib.openstack.queue import queue
from constructs_lib.openstack.schema import online_migrations, schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test


def render(spec: IronicSpec, cloud: Cloud) -> Rendered:
    # Without these, nova and neutron see only the nodes that their own project owns, which is none.
    services: Section = {
        "rbac_service_role_elevated_access": True,
        "rbac_service_project_name": spec.keystone.project,
    }
    ironic = Service("ironic", spec, cloud, {"DEFAULT": services})
    db = database(ironic, spec.database, spec.db_init, {"database": "ironic"})
    mq = queue(ironic, spec.queue, spec.rabbit_init)
    account = Account(ironic, spec.keystone, spec.ks_user)
    listed = catalog(ironic, spec.ks_endpoints, {"baremetal": ("ironic", IRONIC)})
    migrated = schema(ironic, spec.db_sync, [["ironic-dbsync", "upgrade"]], [db])
    needs = [db, migrated, mq]

    ironic.api(
        spec.api, "api", IRONIC, "ironic.wsgi.api", [*needs, account.checks_tokens("baremetal")], health="/"
    )
    clients = account.clients(
        **dict.fromkeys(("cinder", "glance", "neutron", "nova", "swift"), internal(cloud)),
        # The address at which a machine's ramdisk calls the API.
        service_catalog={"region_name": cloud.region, "valid_interfaces": "public"},
    )
    network = _cleaning_network(ironic, spec.cleaning_network) if spec.cleaning_network else Need()
    conductor(ironic, [*needs, clients, network])
    online_migrations(
        ironic, spec.online_migrations, [["ironic-dbsync", "online_data_migrations"]], [db, migrated]
    )
    smoke_test(ironic, spec.smoke_test, {"baremetal": ["/v1/nodes"]}, [listed])
    return ironic.objects()


def _cleaning_network(ironic: Service[IronicSpec], spec: CleaningNetwork) -> Need:
    """The conductor looks the network up when it needs it, and so does not wait for it."""
    network = {
        "name": spec.name,
        "shared": spec.shared,
        "provider:network_type": "flat",
        "provider:physical_network": spec.physical_network,
    }
    subnet = present(
        name=spec.name,
        cidr=spec.cidr,
        ip_version=6 if ":" in spec.cidr else 4,
        gateway_ip=spec.gateway,
        allocation_pools=spec.first and [{"start": spec.first, "end": spec.last}],
        dns_nameservers=spec.dns_servers,
    )
    script = "constructs_lib.charts.ironic.scripts.network"
    as_admin(ironic, spec, "cleaning_network", script, {"network": network, "subnet": subnet}, [NEUTRON.wait])
    uses = ("cleaning", "inspection", "provisioning", "rescuing", "servicing")
    return Need(conf={"neutron": {f"{use}_network": spec.name for use in uses}})
