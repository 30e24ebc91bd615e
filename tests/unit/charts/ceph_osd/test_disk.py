"""The decision to format, taken with the real blkid and wipefs on image files."""

import hashlib
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import zlib

import pytest

from constructs_lib.charts.ceph_osd.scripts import disk
from constructs_lib.charts.ceph_osd.scripts.ceph import Failed, execute
from constructs_lib.k8s.scripts.program import Stop

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="blkid and wipefs are Linux programs")

FSID = "2f0b6a52-7c1e-4d55-9a43-0d6c1f3b8e77"
OTHER = "99999999-7c1e-4d55-9a43-0d6c1f3b8e77"
SIZE = 2**30 + 2**24


@pytest.fixture
def image(tmp_path):
    path = tmp_path / "disk.img"
    path.touch()
    os.truncate(path, SIZE)
    return str(path)


@pytest.fixture(autouse=True)
def program(tmp_path, monkeypatch):
    """Put a shell script in a program's place. Ceph's programs fail unless a test gives one."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}:/usr/sbin:/sbin")

    def replace(name, script="", output=None):
        (folder / f"{name}.json").write_text(json.dumps(output))
        (folder / name).write_text(f"#!/bin/sh\n{script or 'cat $0.json'}\n")
        (folder / name).chmod(0o755)

    replace("ceph-volume", "exit 1")
    replace("ceph-bluestore-tool", "exit 1")
    return replace


def write(image, offset, data):
    descriptor = os.open(image, os.O_WRONLY)
    os.pwrite(descriptor, data, offset)
    os.close(descriptor)


def make(*command):
    def making(image):
        if not shutil.which(command[0]):
            pytest.skip(f"{command[0]} is not installed")
        subprocess.run([*command, image], check=True, capture_output=True)

    return making


def dos_table(image):
    write(image, 446, struct.pack("<B3xB3xII", 0, 0x83, 2048, 4096))
    write(image, 510, b"\x55\xaa")


def raid_member(image):
    """Metadata 1.0 lies at the end, so the disk starts with zeros."""
    sector = (SIZE // 512 - 16) & ~7
    block = bytearray(256)
    struct.pack_into("<II", block, 0, 0xA92B4EFC, 1)
    struct.pack_into("<Q", block, 144, sector)
    total = sum(struct.unpack("<64I", block))
    struct.pack_into("<I", block, 216, (total & 0xFFFFFFFF) + (total >> 32))
    write(image, sector * 512, block)


def physical_volume(image):
    body = (struct.pack("<I", 32) + b"LVM2 001" + b"a" * 32).ljust(492, b"\0")
    checksum = zlib.crc32(body, 0xF597A6CF ^ 0xFFFFFFFF) ^ 0xFFFFFFFF
    write(image, 512, b"LABELONE" + struct.pack("<QI", 1, checksum) + body)


def luks(image):
    write(image, 0, b"LUKS\xba\xbe\x00\x01")


def bluestore(image):
    write(image, 0, b"bluestore block device\n")


def volume(devices, *, kind="block", cluster=FSID, osd_id=7, path="/dev/vg/lv", encrypted="0"):
    tags = {"osd_id": str(osd_id), "osd_fsid": "u", "cluster_fsid": cluster, "encrypted": encrypted}
    tags = {f"ceph.{key}": value for key, value in tags.items()}
    return {"type": kind, "lv_path": path, "devices": devices, "tags": tags}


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
    assert disk.find_osd(str(tmp_path / "by-path"), FSID) == disk.Osd(7, "u", lvm=True)


def test_an_encrypted_logical_volume_is_found(image, program):
    luks(image)
    program("ceph-volume", output={"7": [volume(["/dev/b"], path=image, encrypted="1")]})
    assert disk.find_osd(image, FSID) == disk.Osd(7, "u", lvm=True, encrypted=True)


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
