"""The post-apply Job on six real OSDs in three racks, with Ceph's default timers and a client at work.

The tests share one cluster, and each leaves it up to date and clean.
"""

import contextlib
import itertools
import json
import subprocess
from pathlib import Path

import pytest

from tests.live.ceph.storage_site import NAMESPACE, storage_site

RACKS = {"node1": "r1", "node10": "r2", "node11": "r3"}
DISKS = ["/dev/disk/by-path/a", "/dev/disk/by-path/b"]
IMAGE = "registry.example/ceph-daemon"
# Ceph takes 20 s to notice an OSD that vanished without a word.
LONG_STALL = 20
versions = itertools.count(1)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with storage_site(tmp_path_factory.mktemp("racks")) as site:
        for host, device in itertools.product(RACKS, DISKS):
            site.insert_disk(host, device)
        groups = [
            {"name": rack, "rack": rack, "hosts": [host], "devices": DISKS} for host, rack in RACKS.items()
        ]
        site.wait_done(site.apply(groups=groups))
        site.wait_up(6)
        site.ceph.tell("osd", "crush", "rule", "create-replicated", "racks", "default", "rack")
        site.ceph.add_pool("volumes", rule="racks")
        site.ceph.wait_clean()
        yield site


def osds_of(site, rack):
    return site.ceph.ask("osd", "ls-tree", rack)


def new_image():
    return {"image": f"{IMAGE}:{next(versions)}"}


def noout(site):
    return {osd_id for osd_id, osd in site.ceph.osds().items() if "noout" in osd["state"]}


def restarted(site, before):
    """The hosts whose pods are new, with a host named once for each pod."""
    return sorted(pod["spec"]["nodeName"] for name, pod in site.pods().items() if name not in before)


def racks_down(site, first_epoch):
    """Which racks had an OSD down, through every version of the OSD map, without repeats."""
    racks = {osd: rack for rack in RACKS.values() for osd in osds_of(site, rack)}
    epochs = range(first_epoch, site.ceph.ask("osd", "dump")["epoch"] + 1)
    maps = (site.ceph.ask("osd", "dump", epoch)["osds"] for epoch in epochs)
    down = ({racks[osd["osd"]] for osd in osds if not osd["up"]} for osds in maps)
    return [each for each, _ in itertools.groupby(filter(None, down))]


@contextlib.contextmanager
def serving(site):
    """Fail unless a client is served throughout. Afterwards the result has the racks that were `down`."""
    epoch, result = site.ceph.ask("osd", "dump")["epoch"], {}
    command = ["/usr/bin/python3", "-I", Path(__file__).with_name("client.py"), site.ceph.conf, "volumes"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
        try:
            assert client.stdout.readline() == "ready\n"
            yield result
            result |= json.loads(client.communicate(timeout=120)[0])
        finally:
            client.kill()
    result["down"] = racks_down(site, epoch)
    print(result)
    assert result["operations"] and not result["failures"]
    assert result["longest"] < LONG_STALL
    assert all(len(racks) == 1 for racks in result["down"])


def test_a_new_image_goes_rack_by_rack_though_the_job_is_killed_and_a_rival_starts(site):
    operators = osds_of(site, "r3")[0]
    site.ceph.tell("osd", "set-group", "noout", f"osd.{operators}", "r1")
    before, runs = site.pods(), len(site.cluster.runs)
    with serving(site) as result:
        job = site.apply(osd=new_image())
        site.wait_log(job, "restarting rack r1")
        rival = site.kube.get("Job", job, NAMESPACE)["spec"]["template"]
        rival["metadata"] = {
            "name": "rival",
            "namespace": NAMESPACE,
            "annotations": rival["metadata"]["annotations"],
        }
        rival["metadata"]["ownerReferences"] = site.cluster.pods(NAMESPACE, f"job-name={job}")[0]["metadata"][
            "ownerReferences"
        ]
        rival["metadata"]["ownerReferences"][0]["controller"] = False
        site.kube.create({"kind": "Pod", **rival})
        site.wait_log("rival", "is restarting OSDs")
        site.kube.delete("Pod", "rival", NAMESPACE)

        second = set(osds_of(site, "r2"))
        site.cluster.wait_until(lambda: noout(site) >= second, "the flags of the second rack")
        site.cluster.kill_pods(NAMESPACE, f"job-name={job}")
        assert noout(site) >= second
        site.wait_done(job)

    assert result["down"] == [{"r1"}, {"r2"}, {"r3"}]
    assert "resuming at rack r2" in site.cluster.logs(job)
    assert "restarting rack" not in site.cluster.logs("rival")
    assert restarted(site, before) == sorted([*RACKS, *RACKS])
    assert [run.image for run in site.cluster.runs[runs:] if run.container == "ceph-osd"] == [
        site.spec["osd"]["image"]
    ] * 6
    assert noout(site) == {operators}
    assert site.ceph.ask("osd", "dump")["crush_node_flags"] == {"r1": ["noout"]}
    site.ceph.tell("osd", "unset-group", "noout", f"osd.{operators}", "r1")


def test_the_job_has_no_right_that_it_does_not_use(site):
    def can(*request, **attributes):
        return site.kube.can("ceph-osd-post-apply", NAMESPACE, *request, **attributes)

    assert can("delete", "pods")
    assert not can("delete", "pods", within="default")
    assert not can("update", "leases.coordination.k8s.io", name="another")
    for request in (
        "create pods/exec",
        "create pods",
        "get secrets",
        "patch daemonsets.apps",
        "create jobs.batch",
    ):
        assert not can(*request.split())


def test_a_second_run_does_nothing(site):
    before, job = site.pods(), site.apply()
    site.wait_done(job)
    site.kube.delete("Job", job, NAMESPACE)
    site.wait_done(site.apply())
    assert site.pods().keys() == before.keys()


def test_a_rack_that_does_not_come_back_stops_it_and_going_back_without_pruning_mends_it(site):
    before, earlier = site.pods(), site.apply()
    rack = ", ".join(f"osd.{osd}" for osd in sorted(osds_of(site, "r1")))
    with serving(site) as result:
        job = site.apply(conf={"osd": {"ms_type": "no-such-messenger"}}, post_apply={"timeout": 10})
        site.wait_log(job, f"error: rack r1 has not recovered after 10 s: {rack}: not up")
        assert not noout(site)
        site.wait_log(job, "has not recovered", since=len(site.cluster.runs))
        assert restarted(site, before) == ["node1", "node1"]

        assert site.apply(conf={}, post_apply={}) == earlier
        site.wait_done(earlier)
    assert result["down"] == [{"r1"}]
    assert restarted(site, before) == ["node1", "node1"]
    assert [each["metadata"]["name"] for each in site.kube.list("Job", NAMESPACE)] == [earlier]


def test_it_restarts_nothing_without_a_mgr_or_with_a_pool_that_needs_every_copy(site):
    before, groups = site.pods(), site.spec["groups"]
    changed = [{**groups[0], "conf": {"osd": {"osd_max_backfills": 2}}}, *groups[1:]]
    site.ceph.tell("osd", "pool", "set", "volumes", "min_size", 3)
    site.ceph.stop("mgr.a")
    earlier = site.apply()
    job = site.apply(prune=True, groups=changed, post_apply={"call_timeout": 10})
    site.wait_log(job, "is a mgr running?")
    site.ceph.start("mgr.a")
    site.wait_log(job, "pool volumes would stop serving data. Give it more copies")
    assert site.pods().keys() == before.keys()
    assert site.apply(prune=True, groups=groups, post_apply={}) == earlier
    site.wait_done(earlier)
    site.ceph.tell("osd", "pool", "set", "volumes", "min_size", 2)


def test_a_dead_disk_holds_it_up_only_until_ceph_has_healed_and_a_new_disk_gets_its_id(site):
    dead = osds_of(site, "r2")[0]
    pod = site.pods()[site.pod_of(dead)]
    device = next(each for each in DISKS if each in json.dumps(pod["spec"]))
    site.file("node10", device).unlink()
    site.cluster.kill_container(pod)
    site.wait_log(pod["metadata"]["name"], f"cannot find {device}")
    site.wait_up(5)

    before = site.pods()
    groups = [{**group, "conf": {"osd": {"osd_max_backfills": 3}}} for group in site.spec["groups"][:2]]
    job = site.apply(groups=[*groups, site.spec["groups"][2]])
    site.wait_log(job, f"(OSDs down: osd.{dead})")
    assert site.pods().keys() == before.keys()
    site.ceph.tell("osd", "out", dead)
    site.wait_done(job)
    site.cluster.wait_until(lambda: restarted(site, before) == ["node1", "node1", "node10", "node10"])

    site.insert_disk("node10", device)
    site.wait_log("ceph-osd-r2", f"is blank, but it held osd.{dead}")
    site.follow("ceph-osd.md", "ceph osd out", ID=dead)
    site.wait_up(6)
    site.follow("ceph-osd.md", "ceph osd in", ID=dead)
    site.ceph.wait_clean()
    assert site.up() == set(range(6))
    assert dead in osds_of(site, "r2")


def test_a_new_host_and_a_new_disk_restart_no_osd(site):
    before, (first, second, third) = site.pods(), site.spec["groups"]
    site.insert_disk("node1", "/dev/disk/by-path/c")
    for device in DISKS:
        site.insert_disk("node12", device)
    first = {**first, "devices": ["/dev/disk/by-path/c", *DISKS]}
    site.wait_done(site.apply(groups=[first, second, {**third, "hosts": ["node11", "node12"]}]))
    site.wait_up(9)
    assert before.keys() < site.pods().keys()
    assert [len(osds_of(site, rack)) for rack in RACKS.values()] == [3, 2, 4]
