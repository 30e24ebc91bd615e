"""The OSD pod on LVM and dm-crypt, which need block devices: a script stands in for ceph-volume."""

import json
import os
import shutil
import signal

import pytest

from constructs_lib.charts.ceph_osd.scripts import ceph, disk, host, osd, prepare
from constructs_lib.k8s.scripts.program import Stop
from tests.unit.charts.ceph_osd.images import FSID, OTHER, physical_volume, volume


def tree(*osds):
    """osd.9 is destroyed too, but on another host."""
    nodes = [{"type": "osd", "name": "", "status": "destroyed", **each} for each in (*osds, {"id": 9})]
    hosts = {"node1": [each["id"] for each in osds], "node10": [9]}
    nodes += [
        {"id": -at, "type": "host", "name": name, "children": ids}
        for at, (name, ids) in enumerate(hosts.items(), 1)
    ]
    return {"nodes": nodes}


@pytest.fixture
def pod(tmp_path, monkeypatch, program, image):
    """Run the pod up to the start of `ceph-osd`, and return that command."""
    started = []
    monkeypatch.setattr(ceph, "CONF", tmp_path / "ceph.conf")
    monkeypatch.setattr(host, "STATE", tmp_path)
    monkeypatch.setattr(disk, "identity", lambda device: "image")
    monkeypatch.setattr(shutil, "chown", lambda *_: None)
    monkeypatch.setattr(os, "execvp", lambda _, command: started.extend(command))
    monkeypatch.setenv("POD_NAME", "pod")
    monkeypatch.setenv("NODE_NAME", "node1")

    def run(osds=(), **changes):
        osd_map = {"fsid": FSID, "osds": [{"osd": 7, "uuid": "u", "up": False, "state": []}]}
        program("ceph", f"case $* in *dump) echo '{json.dumps(osd_map)}';; *) cat $0.json; esac", tree(*osds))
        settings = dict.fromkeys(("conf", "user", "keyring", "socket"), "x") | {
            "fsid": FSID,
            "call_timeout": 120,
        }
        settings |= {"device": image, "db": None, "device_class": None, "encrypted": False, "location": {}}
        osd.main(settings | changes)
        return started

    yield run
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})


def test_helms_osd_is_activated_and_neither_formatted_nor_moved(pod, program, image):
    physical_volume(image)
    calls = program("ceph-volume", output={"7": [volume([image], path=image)]})
    command = pod([{"id": 7, "status": "down"}], location={"rack": "r2"})
    assert calls.read_text().splitlines() == [
        "lvm list --format json",
        "lvm activate --no-systemd --no-tmpfs 7 u",
    ]
    assert command[:6] == ["ceph-osd", "--foreground", "--id", "7", "--osd-data", "/var/lib/ceph/osd/ceph-7"]
    assert "--osd-crush-update-on-start=false" in command


def test_an_encrypted_osd_is_made_and_then_activated(pod, program, image):
    luks = r"printf 'LUKS\272\276\000\001' 1<>" + image
    script = f"case $2 in prepare) {luks};; list) cat $0.json; esac"
    calls = program("ceph-volume", script, {"7": [volume([image], path=image, encrypted="1")]})
    pod([{"id": 7}], encrypted=True, device_class="ssd")
    made, activated = (line for line in calls.read_text().splitlines() if "lvm list" not in line)
    assert made.startswith(f"lvm prepare --bluestore --dmcrypt --data {image} --crush-device-class ssd")
    assert made.endswith("--osd-id 7")
    assert activated.startswith("lvm activate")


def test_ceph_volume_never_prepares_beside_another_clusters_volumes(pod, program):
    calls = program("ceph-volume", output={"7": [volume(["/dev/b"], cluster=OTHER)]})
    with pytest.raises(Stop, match="belongs to another cluster"):
        pod(encrypted=True)
    assert "prepare" not in calls.read_text()


@pytest.mark.parametrize(
    ("osds", "last", "expected"),
    [
        ([], None, None),
        ([{"id": 3, "status": "down"}], None, None),
        ([{"id": 3}, {"id": 4}], None, 3),
        ([{"id": 3}, {"id": 4}], 4, 4),
        ([{"id": 3, "device_class": "hdd"}, {"id": 4, "device_class": "ssd"}], None, 4),
    ],
)
def test_a_new_disk_takes_only_a_destroyed_id_of_its_host(
    pod, image, monkeypatch, program, osds, last, expected
):
    program("ceph-volume", output={})
    monkeypatch.setattr(prepare, "_format_encrypted", lambda *_: None)
    if last:
        host.remember(image, host.Note("gone", last))
    with pytest.raises(Stop, match="still blank"):
        pod(osds, encrypted=True, device_class="ssd")
    assert host.recall(image).id == expected
