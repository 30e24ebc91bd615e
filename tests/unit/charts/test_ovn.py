import json

import pytest

from constructs_lib import SpecError, checks
from constructs_lib.charts.ovn.scripts import chassis
from constructs_lib.testing import Manifests
from tests.sites import build, full_site, objects

EXTERNAL = {"ovn": {"northbound": ["tcp:192.0.2.1:6641"], "southbound": ["tcp:192.0.2.1:6642"]}}


def external_ids(workload):
    (found,) = [each["value"] for each in workload.container("chassis")["env"] if each["name"] == "SETTINGS"]
    return json.loads(found)["external_ids"]


def test_nothing_of_upstreams_databases_is_taken_or_selected():
    manifests = Manifests.of(full_site("ovn"))
    assert "ovn-ovsdb" not in json.dumps(list(manifests))
    for each in manifests.objects("StatefulSet"):
        assert [claim["metadata"]["name"] for claim in each["spec"]["volumeClaimTemplates"]] == ["data"]
        assert "data" not in [volume["name"] for volume in each["spec"]["template"]["spec"]["volumes"]]


def test_with_external_servers_only_the_controllers_run():
    (controller,) = Manifests.of({"cloud": EXTERNAL, "charts": {"ovn": {}}}).workloads()
    assert external_ids(controller)["ovn-remote"] == "tcp:192.0.2.1:6642"
    with pytest.raises(SpecError, match=r"southbound: contradicts `cloud\.ovn`"):
        build({"cloud": EXTERNAL, "charts": {"ovn": {"southbound": {"size": "1Gi"}}}})


def test_the_controller_shares_no_host_with_neutrons_switch_agent():
    def faults(controller={}, **neutron):
        site = {"charts": {"neutron": neutron, "ovn": {"controller": controller}, "openvswitch": {}}}
        return [each.rule for each in checks.run(objects(site))]

    assert faults() == faults({"overrides": [{"name": "a", "hosts": ["a"]}]}) == ["two-network-backends"]
    assert faults(backend="ovn") == faults({"node_selector": {"ovn": "enabled"}}) == []


def test_a_size_needs_its_unit():
    with pytest.raises(SpecError, match="size: `5` is under a megabyte"):
        build({"charts": {"ovn": {"northbound": {"size": "5"}}}})


def test_the_sites_keys_win_and_null_removes_one():
    override = {"name": "a", "hosts": ["a"], "external_ids": {"ovn-monitor-all": None}, "bridges": {}}
    controller = {
        "external_ids": {"ovn-monitor-all": True, "ovn-encap-type": "vxlan"},
        "overrides": [override],
    }
    manifests = Manifests.of({"charts": {"ovn": {"controller": controller}}})
    usual, own = (external_ids(manifests.workload(f"ovn-controller-{name}")) for name in ("default", "a"))
    assert (usual["ovn-monitor-all"], usual["ovn-bridge-mappings"]) == ("true", "external:br-ex")
    assert (own["ovn-encap-type"], own["ovn-bridge-mappings"]) == ("vxlan", "")
    assert "ovn-monitor-all" not in own


def test_a_chassis_keeps_its_name_through_a_takeover_and_a_reboot(tmp_path, monkeypatch):
    def name(in_switch, file, **node):
        monkeypatch.setattr(chassis, "SYSTEM_ID", tmp_path / file)
        monkeypatch.setattr(chassis, "external_id", lambda _: in_switch)
        return chassis.system_id({"name": "a", **node})

    assert name("earlier", "one") == name("", "one") == "earlier"
    assert name("", "two", annotations={"openstack-helm/ovn-system-id": "noted"}) == "noted"
    assert name("", "three") == name("", "reinstalled") != "earlier"
