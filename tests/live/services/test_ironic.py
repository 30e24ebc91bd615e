import subprocess
from pathlib import Path

import pytest
import requests

from constructs_lib.k8s.scripts.program import Stop
from constructs_lib.openstack.scripts.api import Api

FAKE_TOO = {
    "enabled_hardware_types": ["ipmi", "redfish", "fake-hardware"],
    "enabled_boot_interfaces": ["ipxe", "pxe", "redfish-virtual-media", "fake"],
    "enabled_deploy_interfaces": ["autodetect", "direct", "ramdisk", "bootc", "fake"],
}
NETWORK = {
    "physical_network": "ironic",
    "cidr": "198.51.100.0/24",
    "first": "198.51.100.100",
    "last": "198.51.100.200",
}


def off(components):
    return {key: {"enabled": False} for key in components.split()}


@pytest.fixture(scope="module")
def admin(cloud, running):
    ironic = {
        "conf": {"DEFAULT": FAKE_TOO},
        "conductor": {"replicas": 1, "network": cloud.cluster.network.nodes},
        "cleaning_network": NETWORK,
        "smoke_test": {},
    }
    nova = {
        **off("api metadata scheduler novncproxy compute cell_setup ks_endpoints online_migrations"),
        "compute_ironic": {"conf": {"DEFAULT": {"update_resources_interval": 5}}, "grace_period": 1},
        "conductor": {"grace_period": 1},
    }
    neutron = {"backend": "none", "provider_networks": {"ironic": {}}, **off("rpc_server periodic_workers")}
    with running(ironic=ironic, neutron=neutron, placement={}, nova=nova) as connection:
        yield connection


@pytest.fixture(scope="module")
def node(admin):
    node = admin.baremetal.create_node(
        driver="fake-hardware",
        boot_interface="fake",
        deploy_interface="fake",
        network_interface="noop",
        resource_class="small",
    )
    admin.baremetal.set_node_provision_state(node, "manage", wait=True, timeout=600)
    return admin.baremetal.set_node_provision_state(node, "provide", wait=True, timeout=600)


def test_a_node_is_enrolled_by_the_hosts_conductor(admin, node):
    admin.baremetal.set_node_power_state(node, "power off", wait=True, timeout=600)
    node = admin.baremetal.get_node(node.id)
    assert (node.provision_state, node.power_state, node.conductor) == ("available", "power off", "control")


def test_nova_offers_the_node(cloud, admin, node):
    def offered():
        response = admin.placement.get(f"/resource_providers/{node.id}/inventories")
        return response.ok and response.json()["inventories"]

    assert cloud.cluster.wait_until(offered, "the node's inventory")["CUSTOM_SMALL"]["total"] == 1
    assert cloud.sql("SELECT host FROM nova_cell1.compute_nodes") == [["nova-compute-ironic-0"]]


@pytest.mark.parametrize(
    ("physical", "reason"), [("ironic", "409 .*ironic is in use"), ("other", "400 .*'other' unknown")]
)
def test_a_script_passes_on_why_neutron_refuses(admin, physical, reason):
    neutron = Api(admin.session, endpoint_filter={"service_type": "network"})
    network = {"provider:network_type": "flat", "provider:physical_network": physical}
    with pytest.raises(Stop, match=reason):
        neutron.call("POST", "/v2.0/networks", {"network": network})


def test_the_cleaning_network_is_private_and_flat(admin):
    network = admin.network.find_network("baremetal")
    (subnet,) = admin.network.subnets(network_id=network.id)
    assert (network.provider_network_type, network.is_shared) == ("flat", False)
    assert subnet.allocation_pools == [{"start": NETWORK["first"], "end": NETWORK["last"]}]


@pytest.mark.parametrize("path", ["snponly.efi", "/var/lib/ironic/tftpboot/snponly.efi"])
def test_ipxe_is_served_over_tftp(cloud, admin, path):
    url = f"tftp://{cloud.cluster.nodes['control'].address}/{path}"
    fetched = subprocess.check_output(["curl", "--silent", "--show-error", "--noproxy", "*", url])
    assert fetched == Path("/usr/lib/ipxe/snponly.efi").read_bytes()


def test_boot_files_are_served_over_http_but_not_listed(cloud, admin):
    url = f"http://{cloud.cluster.nodes['control'].address}:8080"
    assert requests.get(f"{url}/boot.ipxe", timeout=60).text.startswith("#!ipxe")
    assert requests.get(f"{url}/", timeout=60).status_code == 403
