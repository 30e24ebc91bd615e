"""neutron with each backend on the compute host, whose switch has the userspace datapath."""

import copy

import pytest

from tests.live.openstack.cloud import NAMESPACE
from tests.live.openstack.servers import boot

HOST = "cmp-1"
ON_HOST = {"node_selector": {"openvswitch": "enabled"}}
SWITCH = {"server": {"datapath": "netdev"}}
# The runner has no sudo and no CAP_SYS_ADMIN. So the agents run as root, and can make no namespace.
PRIVSEP = ("", "_ovs_vsctl", "_namespace", "_link", "_conntrack", "_dhcp_release")
CONF = {
    "agent": {"root_helper": "env", "root_helper_daemon": None},
    **{f"privsep{each}": {"capabilities": ["CAP_NET_ADMIN", "CAP_DAC_OVERRIDE"]} for each in PRIVSEP},
}
POOL = {"start": "203.0.113.100", "end": "203.0.113.200"}
NETWORKS = {
    "public": {
        "provider_network": "external",
        "vlan": 7,
        "external": True,
        "subnets": {"public-v4": {"cidr": "203.0.113.0/24", "dhcp": False, "pools": [POOL]}},
    }
}


def as_root(component):
    context = "/spec/template/spec/containers/0/securityContext"
    changes = {"runAsUser": 0, "runAsNonRoot": False}
    operations = [{"op": "add", "path": f"{context}/{key}", "value": each} for key, each in changes.items()]
    return {"type": "patch", "operations": operations, "only": {"component": component, "kind": "DaemonSet"}}


@pytest.fixture(scope="module")
def deploy(cloud):
    original = copy.deepcopy(cloud.site)
    labels = dict.fromkeys(["openvswitch", "openstack-network-node", "l3-agent"], "enabled")
    cloud.kube.patch("Node", HOST, None, {"metadata": {"labels": labels}})

    def apply(charts, root):
        cloud.site = copy.deepcopy(original)
        cloud.site["charts"] |= {"openvswitch": SWITCH, **charts}
        cloud.site["mixins"] += map(as_root, root)
        crashes = len(cloud.cluster.crashes())
        cloud.apply(wait=False)
        cloud.cluster.wait_ready(NAMESPACE, crashes=crashes)
        return cloud.connect().network

    yield apply
    cloud.site = original
    cloud.apply()


def wait_for_agents(cloud, neutron, *programs):
    def alive():
        return {each.binary for each in neutron.agents(host=HOST) if each.is_alive} >= {*programs}

    cloud.cluster.wait_until(alive, f"the agents {programs}")


def new_network(neutron):
    network = neutron.create_network(name="private")
    neutron.create_subnet(network_id=network.id, ip_version=4, cidr="192.168.7.0/24", is_dhcp_enabled=False)
    return network


def vsctl(cloud, *arguments):
    return cloud.cluster.exec("openvswitch", "ovs-vsctl", *arguments).stdout.strip()


def plug(cloud, neutron, port):
    """What a real hypervisor would do. The port turns active once the backend has wired it."""
    ids = [f"external_ids:iface-id={port.id}", f'external_ids:attached-mac="{port.mac_address}"']
    name = f"tap{port.id[:11]}"
    vsctl(cloud, "add-port", "br-int", name, "--", "set", "Interface", name, "type=internal", *ids)
    cloud.cluster.wait_until(lambda: neutron.get_port(port.id).status == "ACTIVE", "an active port")
    return name


class TestOpenvswitch:
    @pytest.fixture(scope="class")
    @classmethod
    def neutron(cls, deploy):
        agents = dict.fromkeys(["dhcp_agent", "l3_agent", "metadata_agent", "netns_cleanup"], ON_HOST)
        chart = {"conf": CONF, "networks": NETWORKS, "ovs_agent": {"datapath": "netdev"}, **agents}
        return deploy({"neutron": chart}, ["ovs_agent", "dhcp_agent", "l3_agent", "netns_cleanup"])

    def test_the_agents_report_their_host(self, cloud, neutron):
        programs = [f"neutron-{each}-agent" for each in ("openvswitch", "dhcp", "l3", "metadata")]
        wait_for_agents(cloud, neutron, *programs)
        (agent,) = neutron.agents(binary=programs[0])
        assert agent.configuration["tunneling_ip"] == cloud.cluster.nodes[HOST].address
        assert agent.configuration["bridge_mappings"] == {"external": "br-ex"}

    def test_the_sites_networks_are_created_once(self, cloud, neutron):
        cloud.kube.kubectl(
            "delete", "job", "--selector=component=bootstrap,application=neutron", "-n", NAMESPACE
        )
        cloud.apply()
        (network,) = neutron.networks(name="public")
        assert (network.provider_network_type, network.provider_segmentation_id) == ("vlan", 7)
        assert network.is_router_external
        (subnet,) = neutron.subnets(network_id=network.id)
        assert (subnet.allocation_pools, subnet.is_dhcp_enabled) == ([POOL], False)

    def test_a_server_boots_with_a_port_that_the_agent_wires(self, cloud, server, neutron):
        wait_for_agents(cloud, neutron, "neutron-openvswitch-agent")
        network = new_network(neutron)
        booted = boot(cloud, "networked", server.image_id, networks=[{"uuid": network.id}])
        (port,) = neutron.ports(device_id=booted.id)
        assert (port.binding_host_id, port.binding_vif_type) == (HOST, "ovs")
        assert booted.addresses["private"][0]["addr"] == port.fixed_ips[0]["ip_address"]
        plug(cloud, neutron, port)
        flows = cloud.cluster.exec("openvswitch", "ovs-ofctl", "dump-flows", "br-int").stdout
        assert f"nw_src={port.fixed_ips[0]['ip_address']}" in flows, "the firewall has no rule for the port"
        compute = cloud.connect().compute
        compute.delete_server(booted)
        compute.wait_for_delete(booted, interval=1, wait=600)
        neutron.delete_network(network)


class TestOvn:
    @pytest.fixture(scope="class")
    @classmethod
    def neutron(cls, deploy):
        ovn = {"controller": {"datapath": "netdev"}}
        chart = {"backend": "ovn", "conf": CONF, "ovn_vpn_agent": ON_HOST}
        return deploy({"neutron": chart, "ovn": ovn}, ["ovn_metadata_agent", "ovn_vpn_agent"])

    def test_the_agents_report_their_host(self, cloud, neutron):
        wait_for_agents(
            cloud, neutron, "ovn-controller", "neutron-ovn-metadata-agent", "neutron-ovn-vpn-agent"
        )

    def test_a_port_is_bound_and_wired(self, cloud, neutron):
        wait_for_agents(cloud, neutron, "ovn-controller")
        network = new_network(neutron)
        assert network.provider_network_type == "geneve"
        port = neutron.create_port(network_id=network.id, binding_host_id=HOST, device_owner="compute:nova")
        plug(cloud, neutron, port)
        neutron.delete_port(port)
        neutron.delete_network(network)
