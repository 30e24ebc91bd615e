"""The decision to format, taken with the real blkid and wipefs on image files."""

import hashlib
import os
import tempfile

import pytest

from constructs_lib.charts.ceph_osd.scripts import disk
from constructs_lib.charts.ceph_osd.scripts.ceph import Failed, execute
from constructs_lib.k8s.scripts.program import Stop
from tests.unit.charts.ceph_osd.images import (
    FSID,
    OTHER,
    bluestore,
    dos_table,
    luks,
    make,
    physical_volume,
    raid_member,
    volume,
    write,
)

pytestmark = pytest.mark.usefixtures("program")


def fingerprint(image):
    with open(image, "rb") as file:  # noqa: PTH123
        return hashlib.sha256(file.read(2**22)).digest(), os.fstat(file.fileno()).st_mtime_ns


def test_a_disk_of_zeros_is_blank(image):
    assert disk.find_osd(image, FSID) is None


@pytest.mark.parametrize(
    ("fill", "message"),
    [
        (make("mkfs.ext4", "-q", "-F"), "it holds ext4"),
        (make("mkswap"), "it holds swap"),
        (dos_table, "it holds dos"),
        (raid_member, "it holds linux_raid_member"),
        (physical_volume, "it holds LVM2_member, and no OSD's data"),
        (luks, "it holds crypto_LUKS, and no OSD's data"),
        (lambda image: write(image, 70_000, b"data with no header"), "does not start with 1 MiB of zeros"),
        (lambda image: write(image, 2**30, disk.LABEL), "a copy of a BlueStore label"),
        (lambda image: os.truncate(image, 0), "does not start with 1 MiB of zeros|exited"),
    ],
)
def test_a_disk_that_holds_anything_stops_the_pod_and_is_untouched(image, program, fill, message):
    program("ceph-volume", output={"7": [volume(["/dev/another"])]})
    fill(image)
    before = fingerprint(image)
    with pytest.raises(Stop, match=message):
        disk.find_osd(image, FSID)
    assert fingerprint(image) == before


@pytest.mark.parametrize(
    ("name", "script"),
    [("blkid", "exit 4"), ("blkid", "exit 8"), ("blkid", "kill -9 $$"), ("wipefs", "exit 1")],
)
def test_a_probe_that_fails_proves_nothing(image, program, name, script):
    program(name, script)
    with pytest.raises(Stop, match=name):
        disk.find_osd(image, FSID)


def test_a_disk_that_cannot_be_read_is_not_blank(tmp_path, program):
    # blkid has one exit status for "nothing found" and "cannot open".
    program("wipefs", "true")
    with pytest.raises(Stop, match="cannot prove"):
        disk.find_osd(str(tmp_path / "gone"), FSID)


@pytest.mark.parametrize(
    ("fill", "name"), [(bluestore, "ceph-bluestore-tool"), (physical_volume, "ceph-volume")]
)
def test_an_osd_that_cannot_be_read_is_not_blank(image, fill, name):
    fill(image)
    with pytest.raises(Stop, match=name):
        disk.find_osd(image, FSID)


def test_an_lvm_osd_is_found_by_any_path_to_its_disk(image, program, tmp_path):
    physical_volume(image)
    (tmp_path / "by-path").symlink_to(image)
    partition = {"type": "db", "path": "/dev/db1", "tags": {}}
    program("ceph-volume", output={"7": [volume([image]), partition], "8": [volume(["/dev/b"], osd_id=8)]})
    assert disk.find_osd(str(tmp_path / "by-path"), FSID) == disk.Osd(7, "u", "/dev/vg/lv")


def test_an_encrypted_logical_volume_is_found(image, program):
    luks(image)
    program("ceph-volume", output={"7": [volume(["/dev/b"], path=image, encrypted="1")]})
    assert disk.find_osd(image, FSID) == disk.Osd(7, "u", image, encrypted=True)


@pytest.mark.parametrize(
    ("volumes", "message"),
    [
        ([{"cluster": OTHER}], f"osd.7 of another cluster, {OTHER}"),
        ([{"kind": "db"}], "no OSD's data"),
        ([{}, {"osd_id": 8}], "holds 2 OSDs"),
    ],
)
def test_other_lvm_disks_stop_the_pod(image, program, volumes, message):
    physical_volume(image)
    program("ceph-volume", output={"7": [volume([image], **each) for each in volumes]})
    with pytest.raises(Stop, match=message):
        disk.find_osd(image, FSID)


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ({"description": "main"}, "formatting did not finish"),
        ({"description": "bluefs db"}, "bluefs db device"),
    ],
)
def test_a_raw_disk_that_is_no_whole_osd_stops_the_pod(image, program, label, message):
    bluestore(image)
    program("ceph-bluestore-tool", output={image: {"osd_uuid": "u", **label}})
    with pytest.raises(Stop, match=message):
        disk.find_osd(image, FSID)


def test_a_db_device_must_be_that_of_the_osd(image, program):
    with pytest.raises(Stop, match="not the DB device"):
        disk.require_db_of(disk.Osd(7, "u"), image)
    bluestore(image)
    program("ceph-bluestore-tool", output={image: {"osd_uuid": "u", "description": "bluefs db"}})
    disk.require_db_of(disk.Osd(7, "u"), image)
    with pytest.raises(Stop, match="not the DB device"):
        disk.require_db_of(disk.Osd(8, "v"), image)


def test_what_is_no_disk_is_refused(tmp_path):
    with pytest.raises(Stop, match="cannot find"):
        disk.identity(str(tmp_path / "gone"))
    with pytest.raises(Stop, match="neither a block device"):
        disk.identity(str(tmp_path))
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as stray, pytest.raises(Stop, match="neither a block"):
        disk.identity(stray.name)


def test_a_program_that_hangs_is_stopped():
    with pytest.raises(Failed, match="timed out"):
        execute("sleep", 600, timeout=0.1)


def test_no_key_reaches_the_log(program):
    key = "AQBy8jhrOmMlHRAAVl8Ch9Tt+eKCMC8cU/RL1A=="
    program("ceph-volume", f"echo ceph.cephx_lockbox_secret={key} >&2; exit 1")
    with pytest.raises(Failed, match=r"ceph\.cephx_lockbox_secret=<key>$"):
        disk.logical_volumes()
