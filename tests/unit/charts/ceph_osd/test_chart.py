import configparser
import re
import runpy
from pathlib import Path

import pytest
import yaml

from constructs_lib import SpecError
from constructs_lib.k8s.rollout import REVISION, ROLLOUT
from constructs_lib.testing import Manifests
from tests.unit.charts.ceph_osd.images import FSID
from tests.unit.charts.ceph_osd.synthesis import synthesize

ROOT = Path(__file__).parents[4]
HDD = {"name": "hdd", "rack": "r1", "hosts": ["a", "b"], "devices": ["/dev/sdb", "/dev/sdc"]}
SSD = {"name": "ssd", "rack": "r2", "hosts": ["c"], "devices": ["/dev/sdb"]}


def chart(*mixins, **changes):
    spec = {"fsid": FSID, "mon_hosts": ["192.0.2.11"], "groups": [HDD, SSD]}
    return synthesize(spec | changes, *mixins)


def revisions(manifests):
    return {
        each["metadata"]["name"]: each["spec"]["template"]["metadata"]["annotations"][REVISION]
        for each in manifests
        if each["kind"] == "DaemonSet"
    }


def jobs(manifests):
    return [each["metadata"]["name"] for each in manifests if each["kind"] == "Job"]


def outdated(after):
    """The groups of the DaemonSets whose pods the Job would restart."""
    before, now = revisions(chart()), revisions(after)
    return [name.split("-")[2] for name in before if before[name] != now[name]]


def ceph_conf(workload):
    parser = configparser.ConfigParser()
    parser.read_string(workload.settings["conf"])
    return parser


def osds(manifests):
    return Manifests.of(manifests).workloads(kind="DaemonSet")


def test_daemon_sets_are_per_group_and_device_however_many_hosts():
    many = chart(groups=[HDD | {"hosts": [f"host{number}" for number in range(500)]}])
    assert [each.settings["device"] for each in osds(many)] == HDD["devices"]


def test_the_names_that_a_running_site_depends_on():
    assert list(revisions(chart())) == [
        "ceph-osd-hdd-1c63315ffa",
        "ceph-osd-hdd-d40df4259c",
        "ceph-osd-ssd-1c63315ffa",
    ]


@pytest.mark.parametrize(
    "after",
    [
        lambda: chart(groups=[HDD | {"hosts": ["a", "b", "z"]}, SSD]),
        lambda: chart(groups=[SSD, HDD | {"devices": ["/dev/sda", "/dev/sdc", "/dev/sdb"]}]),
        lambda: chart(post_apply={"timeout": 5, "image": "other"}),
        lambda: chart({"type": "toleration", "key": "dedicated"}),
        lambda: chart({"type": "labels", "labels": {"team": "storage"}}),
    ],
)
def test_hosts_disks_placement_and_the_job_restart_no_osd(after):
    assert outdated(after()) == []


@pytest.mark.parametrize(
    ("after", "groups"),
    [
        (lambda: chart(osd={"image": "ceph:21"}), ["hdd", "hdd", "ssd"]),
        (lambda: chart(groups=[HDD, SSD | {"conf": {"osd": {"debug_osd": 5}}}]), ["ssd"]),
        (lambda: chart(groups=[HDD, SSD | {"resources": {"requests": {"cpu": 4}}}]), ["ssd"]),
        (
            lambda: chart({"type": "env", "variables": {"A": "b"}, "only": {"component": "osd"}}),
            ["hdd", "hdd", "ssd"],
        ),
    ],
)
def test_a_change_to_what_an_osd_runs_brings_a_new_job_that_restarts_it(after, groups):
    assert outdated(after()) == groups
    assert jobs(after()) != jobs(chart())


def test_the_job_knows_the_daemon_sets_that_came_with_it():
    manifests = Manifests.of(chart())
    rollout = manifests.objects("Job")[0]["spec"]["template"]["metadata"]["annotations"][ROLLOUT]
    assert rollout.endswith("/3")
    assert [each["metadata"]["annotations"][ROLLOUT] for each in manifests.objects("DaemonSet")] == [
        rollout
    ] * 3


def test_there_is_a_job_with_on_delete_and_only_then():
    assert {
        each["spec"]["updateStrategy"]["type"] for each in Manifests.of(chart()).objects("DaemonSet")
    } == {"OnDelete"}
    assert jobs(chart()) and jobs(chart(osd={"rollout": {"strategy": "OnDelete"}}))
    assert not any(
        "post-apply" in each["metadata"]["name"]
        for each in chart(osd={"rollout": {"strategy": "RollingUpdate"}})
    )
    assert not jobs(chart(post_apply={"enabled": False}))


def test_the_job_runs_the_image_of_the_osds():
    job = Manifests.of(chart(osd={"image": "ceph:21"})).workload("ceph-osd-post-apply")
    assert job.images == ["ceph:21"]


def test_each_pod_has_only_its_own_keyring_and_an_osd_has_no_token():
    for workload in Manifests.of(chart()).workloads():
        is_job = workload.component == "post-apply"
        secrets = [each.name for each in workload.references if each.kind == "Secret"]
        assert secrets == ["ceph-osd-restart-keyring" if is_job else "ceph-bootstrap-osd-keyring"]
        assert workload.has_token == is_job


def test_helms_daemon_sets_select_none_of_our_pods_and_none_is_evicted_for_them():
    for each in Manifests.of(chart()).objects("DaemonSet"):
        assert each["spec"]["template"]["metadata"]["labels"]["application"] != "ceph"
        assert "priorityClassName" not in each["spec"]["template"]["spec"]


def test_ipv6():
    monitors = ["2001:db8::1", "[2001:db8::2]:3300", "mon.example"]
    options = ceph_conf(osds(chart(mon_hosts=monitors, public_network="2001:db8::/64"))[0])["global"]
    assert options["mon_host"] == "[2001:db8::1],[2001:db8::2]:3300,mon.example"
    assert (options["ms_bind_ipv6"], options["ms_bind_ipv4"]) == ("true", "false")
    assert "ms_bind_ipv6" not in ceph_conf(osds(chart())[0])["global"]


def test_a_groups_options_win_and_null_removes_one():
    own = {"global": {"debug_osd": 9}, "osd": {"debug_ms": None}}
    hdd, _, ssd = map(
        ceph_conf,
        osds(chart(conf={"osd": {"debug_osd": 1, "debug_ms": 1}}, groups=[HDD, SSD | {"conf": own}])),
    )
    assert (hdd["osd"]["debug_osd"], hdd["osd"]["debug_ms"]) == ("1", "1")
    assert ssd["global"]["debug_osd"] == "9"
    assert not {"debug_osd", "debug_ms"} & ssd["osd"].keys()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fsid": None}, "`fsid` is missing"),
        ({"mon_hosts": []}, "`mon_hosts` is missing"),
        ({"mon_hosts": ["a\nkeyring = x"]}, "mon_hosts[0]: expected a host name"),
        ({"public_network": "192.0.2.1/24"}, "public_network: expected a subnet"),
        ({"public_network": "2001:db8::/64"}, "public_network: is IPv6, and an earlier address is IPv4"),
        ({"cluster_network": "192.0.2.0/24"}, "cluster_network: needs `public_network`"),
        ({"conf": {"global": {"key": "AQ=="}}}, "conf.global.key: cannot be set here"),
        ({"conf": {"osd": {"debug_osd": "1\n[global]"}}}, "conf.osd.debug_osd: expected one line"),
        ({"groups": [HDD | {"conf": {"osd": {"bluestore_block_db_path": "/dev/sda"}}}]}, "proved blank"),
        ({"groups": [HDD, HDD | {"hosts": ["z"]}]}, "groups[1]: the name `hdd` is already used"),
        (
            {"groups": [HDD, SSD | {"rack": "r1", "hosts": ["b"]}]},
            "/dev/sdb of `b` is already listed in `hdd`",
        ),
        (
            {"groups": [HDD, SSD | {"hosts": ["b"], "devices": ["/dev/sdz"]}]},
            "`b` has another CRUSH location",
        ),
        ({"groups": [HDD | {"devices": [{"path": "/dev/sdb", "db": "/dev/sdb"}]}]}, "already listed"),
        ({"groups": [HDD | {"devices": ["/dev/../etc/passwd"]}]}, "devices[0]: expected a device's path"),
        ({"groups": [HDD | {"devices": ["/dev/sd*"]}]}, "devices[0]: expected a device's path"),
        ({"groups": [HDD | {"hosts": []}]}, "hosts: expected a list of one or more"),
        ({"groups": [HDD | {"crush_location": {"datacentre": "x"}}]}, "did you mean `datacenter`"),
    ],
)
def test_mistakes_are_refused(changes, message):
    with pytest.raises(SpecError, match=re.escape(message)):
        chart(**changes)


@pytest.mark.parametrize("page", ["ceph-osd.md", "ceph-upgrades.md"])
def test_the_sites_in_the_docs_work(page):
    (site,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    manifests = Manifests.of(yaml.safe_load(site))
    assert manifests.workloads(component="osd")
    assert not manifests.findings()


def test_the_example_app():
    found = osds(runpy.run_path(str(ROOT / "apps/ceph_osds.py"))["app"])
    assert len(found) == 12
    assert all(each.tolerates("dedicated", "storage") and each.settings["db"] for each in found)
