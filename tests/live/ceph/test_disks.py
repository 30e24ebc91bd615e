"""The OSD pod on image files, over IPv6 with a public and a cluster network."""

import hashlib
import subprocess
import uuid

import pytest

from constructs_lib.charts.ceph_osd import conf
from tests.live.ceph.storage_site import NAMESPACE, storage_site

HOST = "stor.example"
PUBLIC, CLUSTER = "fd00:1::", "fd00:2::"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with storage_site(tmp_path_factory.mktemp("disks"), ipv6=f"{PUBLIC}1") as site:
        site.file(HOST, "/dev")
        inside = ["nsenter", f"--net={site.nodes[HOST].host.namespace}"]
        for network in (PUBLIC, CLUSTER):
            subprocess.run(
                [*inside, "ip", "address", "add", f"{network}2/64", "dev", "eth0", "nodad"], check=True
            )
        site.spec |= {"public_network": f"{PUBLIC}/64", "cluster_network": f"{CLUSTER}/64"}
        site.spec |= {"post_apply": {"enabled": False}}
        yield site


@pytest.fixture
def site(shared):
    site = shared
    yield site
    site.kube.delete("DaemonSet", namespace=NAMESPACE)
    site.cluster.wait_until(lambda: not site.kube.list("Pod", NAMESPACE), "the pods to go")
    # A monitor of release 16 crashes when an OSD is added while all others are down and in.
    for osd in site.ceph.osds():
        site.cluster.wait_until(lambda osd=osd: osd not in site.up(), "the OSD to stop")
        site.ceph.tell("osd", "purge", osd, "--yes-i-really-mean-it")


def group(name, *devices, **fields):
    return {"name": name, "hosts": [HOST], "devices": list(devices), **fields}


def only_osd(site):
    site.wait_up(1)
    (osd,) = site.up()
    return osd


def fingerprint(path):
    with path.open("rb") as file:
        return hashlib.sha256(file.read(2**24)).digest(), path.stat().st_mtime_ns


def test_a_running_osd_is_taken_over_once_it_stops_and_stays_where_it_is(site):
    osd = site.ceph.add_osd("root=default rack=old host=stor-example", site.file(HOST, "/dev/disk/old"))
    assert only_osd(site) == osd
    before = site.ceph.osds()[osd]["uuid"]
    site.kube.patch("Node", HOST, None, {"metadata": {"labels": {"ceph-osd": "enabled"}}})

    site.apply(groups=[group("old", "/dev/disk/old", rack="r1")])
    site.wait_log("ceph-osd-old", "waiting for the OSD that has /dev/disk/old open to stop")
    site.follow("ceph-upgrades.md", "ceph osd ok-to-stop", RACK="old", HOSTS=HOST)
    assert "ceph-osd" not in site.kube.get("Node", HOST)["metadata"]["labels"]
    site.ceph.stop(f"osd.{osd}")

    site.cluster.wait_until(lambda: "pod_name" in site.ceph.ask("osd", "metadata", osd), "the takeover")
    site.follow("ceph-upgrades.md", "ceph osd unset-group", RACK="old")
    assert not site.ceph.ask("osd", "dump")["crush_node_flags"]
    assert not any(run.pod.startswith("ceph-osd-old") for run in site.cluster.crashes())
    assert (only_osd(site), site.ceph.osds()[osd]["uuid"]) == (osd, before)
    assert site.ceph.ask("osd", "find", osd)["crush_location"]["rack"] == "old"
    assert "stays where it is" in site.cluster.logs("ceph-osd-old")
    site.ceph.tell("osd", "crush", "rename-bucket", "stor-example", "elsewhere")


def test_a_blank_disk_becomes_an_osd_and_a_renamed_group_waits_for_it(site):
    for device in ("/dev/disk/data", "/dev/disk/db"):
        site.insert_disk(HOST, device)
    fields = {"rack": "r1", "crush_location": {"room": "east"}, "device_class": "fast"}
    site.apply(groups=[group("first", {"path": "/dev/disk/data", "db": "/dev/disk/db"}, **fields)])
    osd = only_osd(site)
    found, known = site.ceph.ask("osd", "metadata", osd), site.ceph.osds()[osd]
    assert found["bluefs_dedicated_db"] == "1"
    assert f"[{PUBLIC}2]" in known["public_addr"] and f"[{CLUSTER}2]" in known["cluster_addr"]
    assert site.ceph.ask("osd", "crush", "class", "ls-osd", "fast") == [osd]
    location = {"root": "default", "room": "east", "rack": "r1", "host": HOST}
    assert site.ceph.ask("osd", "find", osd)["crush_location"] == location
    key = site.ceph.tell("auth", "get-key", f"osd.{osd}")
    assert not any(key in text for text in (site.cluster.logs(), *site.cluster.command_lines))

    site.file(HOST, "/dev/disk/alias").symlink_to("data")
    site.apply(groups=[group("second", {"path": "/dev/disk/alias", "db": "/dev/disk/db"}, **fields)])
    site.wait_log("ceph-osd-second", f"waiting for pod {found['pod_name']}, which holds")
    assert site.ceph.osds()[osd]["up_from"] == known["up_from"]
    first = site.pods()[found["pod_name"]]["metadata"]["ownerReferences"][0]["name"]
    site.kube.delete("DaemonSet", first, NAMESPACE)
    site.cluster.wait_until(lambda: site.pod_of(osd).startswith("ceph-osd-second"))
    assert (only_osd(site), site.ceph.osds()[osd]["uuid"]) == (osd, known["uuid"])


def test_disks_that_hold_anything_else_stop_the_pod_and_are_untouched(site, tmp_path):
    disks = {
        name: site.insert_disk(HOST, f"/dev/disk/{name}")
        for name in ("ext4", "foreign", "blank", "used", "unlisted")
    }
    for name in ("ext4", "used"):
        subprocess.run(["mkfs.ext4", "-q", disks[name]], check=True)
    other = uuid.uuid4()
    (tmp_path / "block").symlink_to(disks["foreign"])
    site.ceph.run("ceph-osd", "--mkfs", "--no-mon-config", "--id", 0, "--fsid", other, "--osd-data", tmp_path)
    disks["retired"] = site.file(HOST, "/dev/disk/retired")
    retired = site.ceph.add_osd("root=default host=elsewhere", disks["retired"])
    site.wait_up(1)
    site.ceph.stop(f"osd.{retired}")
    site.wait_up(0)
    site.ceph.tell("osd", "purge", retired, "--yes-i-really-mean-it")
    before, osds = {name: fingerprint(path) for name, path in disks.items()}, site.ceph.osds().keys()

    devices = [
        "/dev/disk/ext4",
        "/dev/disk/foreign",
        "/dev/disk/retired",
        {"path": "/dev/disk/blank", "db": "/dev/disk/used"},
    ]
    site.apply(groups=[group("refused", *devices)])
    for message in (
        "/dev/disk/ext4 is not blank: it holds ext4",
        f"/dev/disk/foreign holds osd.0 of another cluster, {other}",
        f"/dev/disk/retired holds osd.{retired}, which was destroyed or purged",
        "/dev/disk/used is not blank: it holds ext4",
    ):
        site.wait_log("ceph-osd-refused", f"error: {message}")
    assert {name: fingerprint(path) for name, path in disks.items()} == before
    assert site.ceph.osds().keys() == osds


def test_a_format_that_failed_before_writing_is_tried_again_with_the_same_id(site):
    site.insert_disk(HOST, "/dev/disk/retry")
    broken = {"osd": {"ms_type": "no-such-messenger"}}
    site.apply(groups=[group("retry", "/dev/disk/retry", conf=broken)])
    site.wait_log("ceph-osd-retry", "error: `ceph-osd --mkfs")
    site.apply(groups=[group("retry", "/dev/disk/retry")])
    site.kube.delete("Pod", namespace=NAMESPACE)
    assert {only_osd(site)} == site.ceph.osds().keys()


def test_nothing_is_formatted_for_the_monitors_of_another_cluster(site):
    disk = site.insert_disk(HOST, "/dev/disk/new")
    before = fingerprint(disk)
    site.apply(fsid=str(uuid.uuid4()), groups=[group("mistaken", "/dev/disk/new")])
    site.wait_log("ceph-osd-mistaken", f"error: the monitors belong to cluster {site.ceph.fsid}")
    assert fingerprint(disk) == before
    site.spec["fsid"] = site.ceph.fsid


def test_ceph_reads_options_as_they_were_typed(tmp_path):
    values = ["a b", "a#b;c", 'it\'s "ok"', "back\\slash\\", "a ; b # c", "[x]=y", "é", "1e3", ""]
    options = {f"option_{index}": value for index, value in enumerate(values)}
    (tmp_path / "ceph.conf").write_text(conf.write({"osd": options}))
    for name, value in options.items():
        command = ["ceph-conf", "--conf", tmp_path / "ceph.conf", "--section", "osd", "--lookup", name]
        assert subprocess.run(command, capture_output=True, text=True).stdout.removesuffix("\n") == value


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("list", "--format"),
        ("activate", "--no-systemd --no-tmpfs"),
        ("prepare", "--bluestore --dmcrypt --data --block.db --crush-device-class --osd-fsid --osd-id"),
    ],
)
def test_ceph_volume_has_the_options_that_the_pod_gives_it(tmp_path, command, options):
    words = ["ceph-volume", "--log-path", tmp_path, "lvm", command, "--help"]
    assert set(options.split()) <= set(subprocess.check_output(words, text=True).split())
