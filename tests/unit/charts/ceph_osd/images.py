"""Things that a disk can hold, written into image files."""

import os
import shutil
import struct
import subprocess
import zlib

import pytest

FSID = "2f0b6a52-7c1e-4d55-9a43-0d6c1f3b8e77"
OTHER = "99999999-7c1e-4d55-9a43-0d6c1f3b8e77"
SIZE = 2**30 + 2**24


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
