import json

import pytest
from oslo_config import cfg

from constructs_lib import SpecError
from constructs_lib.charts.neutron.scripts import functions
from constructs_lib.k8s.scripts.program import Stop
from constructs_lib.testing import Manifests
from tests.sites import build, full_site

EXTERNAL = {
    "northbound": ["ssl:nb.example.org:6641", "ssl:[2001:db8::1]:6641"],
    "southbound": ["ssl:192.0.2.2:6642"],
    "tls": {"secret": "mine"},
}


def site(cloud=None, **neutron):
    return {"cloud": cloud or {}, "charts": {"neutron": neutron}}


def init_settings(workload, name):
    (found,) = [each["value"] for each in workload.container(name)["env"] if each["name"] == "SETTINGS"]
    return json.loads(found)


@pytest.fixture(scope="module")
def full():
    return Manifests.of(full_site("neutron"))


def test_provider_networks_reach_ml2(full):
    conf = full.workload("neutron-server").conf
    assert conf["ml2_type_flat"]["flat_networks"] == "public,storage"
    assert conf["ml2_type_vlan"]["network_vlan_ranges"] == "public,storage:100:199"
    assert conf["ml2"]["physical_network_mtus"] == "public:1500,storage:9000"
    assert conf["ml2"]["project_network_types"] == "vlan,vxlan"


def test_an_agent_brings_its_driver_and_plugin_to_the_servers(full, oslo):
    for name in ("neutron-server", "neutron-rpc-server", "neutron-periodic-workers"):
        conf = full.workload(name).conf
        assert conf["ml2"]["mechanism_drivers"] == "openvswitch,l2population,sriovnicswitch,baremetal"
        assert conf["DEFAULT"]["service_plugins"] == "router,l2gw,bgpvpn"
    text = full.object("ConfigMap", "neutron-server-config")["data"]["neutron.conf"]
    providers = oslo(text, "service_providers", "service_provider", cfg.MultiStrOpt)
    assert [each.partition(":")[0] for each in providers] == ["L2GW", "BGPVPN"]


def test_an_override_has_its_own_bridges_and_tunnel_network(full):
    usual, old = (full.workload(f"neutron-ovs-agent-{name}") for name in ("default", "old"))
    assert usual.conf["ovs"]["bridge_mappings"] == "public:br-ex"
    assert old.conf["ovs"]["bridge_mappings"] == "public:br-ex,storage:br-storage"
    assert "198.51.100.0/24" in usual.conf["ovs"]["local_ip"]
    assert "192.0.2.0/24" in old.conf["ovs"]["local_ip"]
    assert init_settings(usual, "bridges")["bridges"] == {"br-ex": "bond1", "br-mpls": None}
    assert init_settings(old, "bridges")["bridges"] == {
        "br-ex": "eno2",
        "br-storage": "eno3",
        "br-mpls": None,
    }


def test_no_agent_has_the_databases_or_keystones_password(full):
    for each in full.objects("DaemonSet"):
        assert "database-password" not in json.dumps(each)
        assert "keystone-password" not in json.dumps(each)


@pytest.mark.parametrize(("backend", "agent"), [("openvswitch", "metadata"), ("ovn", "ovn-metadata")])
def test_the_metadata_agent_signs_with_novas_secret(backend, agent):
    manifests = Manifests.of({"charts": {"neutron": {"backend": backend}, "nova": {}}})
    ours = manifests.workload(f"neutron-{agent}-agent-default").conf["DEFAULT"]
    novas = manifests.workload("nova-api-metadata").conf["neutron"]
    assert ours["metadata_proxy_shared_secret"] == novas["metadata_proxy_shared_secret"]
    assert manifests.behind(ours["nova_metadata_host"].partition(".")[0])[0].name == "nova-api-metadata"


def test_without_a_backend_there_is_no_agent():
    manifests = Manifests.of(site(backend="none"))
    assert "DaemonSet" not in {each["kind"] for each in manifests}
    assert manifests.workload("neutron-server").conf["ml2"]["mechanism_drivers"] == ""


def test_an_external_ovn_is_reached_with_the_users_certificate_and_never_repaired():
    manifests = Manifests.of(site({"ovn": EXTERNAL}, backend="ovn"))
    server = manifests.workload("neutron-server")
    options = server.conf["ovn"]
    assert "nb.example.org" in options["ovn_nb_connection"]
    assert "2001:db8::1" in options["ovn_nb_connection"]
    assert options["ovn_sb_ca_cert"] == "/etc/ovn/tls/ca.crt"
    assert "neutron_sync_mode" not in options
    assert {"secretName": "mine"} in [each.get("secret") for each in server.pod["volumes"]]
    assert not server.waits_for("ovn-nb")
    assert "ovn-authority" not in json.dumps(list(manifests))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (site(ovn_vpn_agent={}), "ovn_vpn_agent: is for the backend `ovn`"),
        (site(ovn_maintenance={"replicas": 3}), "ovn_maintenance: is for the backend `ovn`"),
        (site(backend="ovn", ovs_agent={"tunnel_network": "10.0.0.0/8"}), "ovs_agent: is for the backend"),
        (site(l2gw_agent={"switches": {"a": "b:1"}}), "`image` to be one with networking-l2gw"),
        (site(ovs_agent={"bridges": {"externl": {"name": "br-ex"}}}), "did you mean `external`"),
        (site(ovs_agent={"bridges": {"external": {"name": "br-int"}}}), "already used for guests' ports"),
        (site(sriov_agent={"devices": {"eth1": {"network": "x"}}}), r"devices\.eth1\.network: unknown"),
        (site(networks={"a": {"vlan": 7}}), "vlan: needs a `provider_network`"),
        (site(networks={"a": {"subnets": {"b": {"cidr": "192.0.2.1/24"}}}}), "has host bits set"),
        (
            site(
                networks={
                    "a": {"subnets": {"b": {"cidr": "10.0.0.0/8", "pools": [{"start": "::1", "end": "::2"}]}}}
                }
            ),
            "is no range in 10.0.0.0/8",
        ),
        (site(provider_networks={"external": {"project_vlans": [{"first": 9, "last": 8}]}}), "is below"),
        (site({"ovn": EXTERNAL | {"tls": None}}), r"cloud\.ovn\.tls: is needed"),
        (site({"ovn": {"northbound": ["tcp:a:1"]}}), "give both"),
    ],
)
def test_a_mistake_is_refused(given, message):
    with pytest.raises(SpecError, match=message):
        build(given)


@pytest.fixture
def card(tmp_path, monkeypatch):
    monkeypatch.setattr(functions, "LINKS", tmp_path)
    device = tmp_path / "eth1/device"
    device.mkdir(parents=True)
    (device / "sriov_totalvfs").write_text("63\n")
    (device / "sriov_numvfs").write_text("0\n")
    return device / "sriov_numvfs"


def test_virtual_functions_are_created_once_and_never_taken_away(card):
    with pytest.raises(Stop, match="can have 63 functions"):
        functions.create("eth1", 64)
    for wanted in (8, 8, None):
        functions.create("eth1", wanted)
    with pytest.raises(Stop, match="has 8 functions, not 4"):
        functions.create("eth1", 4)
    assert card.read_text() == "8"
    with pytest.raises(Stop, match="no card eth2"):
        functions.create("eth2", None)
