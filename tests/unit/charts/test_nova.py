import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from constructs_lib import SpecError
from constructs_lib.charts.nova.scripts.cells import own_cell, template
from constructs_lib.k8s.scripts.program import Stop
from constructs_lib.testing import Manifests, node
from tests.live.openstack.example import SITE

ROOT = Path(__file__).parents[3]
COMPUTE = {"openstack-compute-node": "enabled"}


def nova(**spec):
    return Manifests.of({"charts": {"nova": spec}})


def secrets_of(workload):
    return {each.name for each in workload.references if each.kind == "Secret"}


def test_the_live_tests_boot_the_example_apps_cloud(tmp_path):
    subprocess.run([sys.executable, ROOT / "apps/cloud.py"], cwd=tmp_path, check=True)

    def by_name(manifests):
        return {(each["kind"], each["metadata"]["name"]): each for each in manifests}

    assert by_name(Manifests.of(tmp_path / "dist")) == by_name(Manifests.of(SITE))


def test_a_compute_host_gets_no_database_even_from_the_sites_own_options():
    manifests = nova(conf={"Database": {"slave_connection": {"secret": "replica"}}}, compute={"ssh": {}})
    compute = manifests.workload("nova-compute-default")
    assert not {"database", "api_database"} & {section.lower() for section in compute.conf}
    assert secrets_of(compute) == {"nova-queue-password", "nova-keystone-password", "nova-ssh-key"}


def test_only_the_metadata_api_has_the_proxy_secret():
    holders = [each.name for each in nova().workloads() if "metadata-proxy-secret" in secrets_of(each)]
    assert holders == ["nova-api-metadata"]


def test_a_node_goes_to_its_host_entry_else_the_last_label_and_has_only_those_options():
    overrides = [
        {"name": "named", "hosts": ["a"], "conf": {"DEFAULT": {"reserved_host_cpus": 1}}},
        {"name": "early", "labels": {"x": "1"}, "conf": {"DEFAULT": {"reserved_host_disk_mb": 2}}},
        {"name": "late", "labels": {"y": "1"}, "conf": {"DEFAULT": {"reserved_host_memory_mb": 3}}},
    ]
    labels = {"a": {"x": "1", "y": "1"}, "b": {"x": "1", "y": "1"}, "c": {"x": "1"}, "d": {}}
    nodes = [node(name, labels=COMPUTE | own) for name, own in labels.items()]
    found = {
        each.name: (
            each.runs_on(nodes),
            [name for name in each.conf["DEFAULT"] if name.startswith("reserved")],
        )
        for each in nova(compute={"overrides": overrides}).workloads(kind="DaemonSet")
    }
    assert found == {
        "nova-compute-named": (["a"], ["reserved_host_cpus"]),
        "nova-compute-late": (["b"], ["reserved_host_memory_mb"]),
        "nova-compute-early": (["c"], ["reserved_host_disk_mb"]),
        "nova-compute-default": (["d"], []),
    }


@pytest.mark.parametrize(
    ("spec", "enabled"),
    [
        ({}, {"vnc"}),
        ({"novncproxy": {"enabled": False}, "spiceproxy": {}}, {"spice"}),
        ({"serialproxy": {}}, {"vnc", "serial_console"}),
    ],
)
def test_hosts_offer_the_consoles_that_have_a_proxy(spec, enabled):
    conf = nova(**spec).workload("nova-compute-default").conf
    assert {each for each in ("vnc", "spice", "serial_console") if conf[each]["enabled"] == "true"} == enabled


@pytest.mark.parametrize(
    ("compute", "waits"),
    [({}, True), ({"libvirt_pod": False}, False), ({"conf": {"DEFAULT": {"compute_driver": "x.Y"}}}, False)],
)
def test_compute_waits_for_libvirts_pod_only_if_it_uses_it(compute, waits):
    site = {"charts": {"nova": {"compute": compute}, "libvirt": {}}}
    assert Manifests.of(site).workload("nova-compute-default").waits_for("libvirt-libvirt-default") == waits


def test_computes_follow_the_conductors_and_every_worker_has_time_to_stop():
    manifests = nova()
    assert manifests.workload("nova-compute-default").waits_for("nova-conductor-wait")
    for name in ("nova-compute-default", "nova-conductor", "nova-scheduler"):
        assert (
            manifests.workload(name).manifest["spec"]["template"]["spec"]["terminationGracePeriodSeconds"]
            > 160
        )


def test_rbd_disks_and_multipath_reach_libvirts_options():
    options = nova(compute={"rbd": {}, "multipath": True}).workload("nova-compute-default").conf["libvirt"]
    assert (options["images_type"], options["images_rbd_pool"], options["rbd_user"]) == (
        "rbd",
        "vms",
        "cinder",
    )
    assert options["volume_use_multipath"] == "true"
    with pytest.raises(SpecError, match="images_type: contradicts"):
        nova(compute={"rbd": {}}, conf={"libvirt": {"images_type": "qcow2"}})


def test_archiving_is_on_request_and_purges_only_when_asked():
    assert "nova-archive-deleted-rows" not in nova()
    assert nova(archive={}).workload("nova-archive-deleted-rows").settings == {"days": 90, "purge": False}


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("mysql+pymysql://nova@db:3306/cell?a=b", "{scheme}://{username}@{hostname}:{port}/{path}?{query}"),
        ("mysql://nova:pw@[2001:db8::1]/cell", "{scheme}://{username}:{password}@[{hostname}]/{path}"),
        (
            "rabbit://nova:p%40w@a:5672,nova:p%40w@[2001:db8::1]:5672/nova",
            "{scheme}://{username1}:{password1}@{hostname1}:{port1},"
            "{username2}:{password2}@[{hostname2}]:{port2}/{path}",
        ),
    ],
)
def test_a_cells_template_has_the_shape_of_the_url_and_none_of_its_values(url, expected):
    assert template(url) == expected


def test_the_only_cell_or_cell1_is_adopted_and_no_other():
    first, other, third = (SimpleNamespace(name=name) for name in ("cell1", "east", "west"))
    assert [own_cell(cells) for cells in ([], [other], [other, first])] == [None, other, first]
    with pytest.raises(Stop, match="several cells"):
        own_cell([other, third])
