"""What a disk holds. Nothing here writes to one."""

import fcntl
import json
import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from constructs_lib.charts.ceph_osd.scripts.ceph import Failed, execute
from constructs_lib.k8s.scripts.program import Stop, say

HEAD = 2**20
LABEL = b"bluestore block device"
# Since release 19, BlueStore keeps copies of its label here, and can start from any of them.
LABEL_COPIES = [2**30 * factor for factor in (1, 10, 100, 1000)]
NOTHING_FOUND = 2


@dataclass(frozen=True)
class Osd:
    id: int
    uuid: str
    logical_volume: str | None = None
    encrypted: bool = False


def identity(device: str) -> str:
    """A name that is the same for every path to a device."""
    try:
        found = Path(device).stat()
    except OSError as error:
        raise Stop(f"cannot find {device}: {error.strerror}") from None
    if stat.S_ISBLK(found.st_mode):
        return f"block-{os.major(found.st_rdev)}-{os.minor(found.st_rdev)}"
    # A file in /dev itself lives in memory. A mistyped `dd` leaves one there, full of zeros.
    if stat.S_ISREG(found.st_mode) and "tmpfs" not in execute("stat", "--file-system", "--format=%T", device):
        return f"file-{found.st_dev}-{found.st_ino}"
    raise Stop(f"{device} is neither a block device nor an image file on a disk")


def wait_until_closed(device: str) -> None:
    """Wait for BlueStore's own lock, which an OSD holds even if this chart did not start it."""
    try:
        with Path(device).open("rb") as disk:
            try:
                fcntl.lockf(disk, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                say(f"waiting for the OSD that has {device} open to stop")
                fcntl.lockf(disk, fcntl.LOCK_SH)
    except OSError as error:
        raise Stop(f"cannot open {device}: {error.strerror}") from None


def signatures(device: str) -> set[str]:
    """The file systems, partition tables and volume headers that wipefs or blkid finds."""
    listing = execute("wipefs", "--no-act", "--noheadings", "--output", "TYPE", device)
    found = set(listing.split())
    try:
        lines = execute("blkid", "--probe", "--output", "export", device).splitlines()
    except Failed as failure:
        if failure.status != NOTHING_FOUND:
            raise
        lines = []
    return found | {line.partition("=")[2] for line in lines if line.startswith(("TYPE=", "PTTYPE="))}


def require_blank(device: str) -> None:
    if found := signatures(device):
        raise Stop(f"{device} is not blank: it holds {', '.join(sorted(found))}")
    try:
        # O_EXCL fails on a block device that is mounted, or held by multipath, RAID or another OSD.
        with os.fdopen(os.open(device, os.O_RDONLY | os.O_EXCL), "rb") as disk:
            head = disk.read(HEAD)
            copies = [os.pread(disk.fileno(), len(LABEL), offset) for offset in LABEL_COPIES]
    except OSError as error:
        raise Stop(f"cannot prove that {device} is blank: {error.strerror}") from None
    if head != bytes(HEAD):
        raise Stop(f"{device} is not blank: it does not start with 1 MiB of zeros")
    if LABEL in copies:
        raise Stop(f"{device} is not blank: it holds a copy of a BlueStore label")


def label(device: str) -> Any:
    return json.loads(execute("ceph-bluestore-tool", "show-label", "--dev", device))[device]


def logical_volumes() -> list[Any]:
    """The host's LVM volumes that belong to an OSD, of any cluster."""
    report = json.loads(execute("ceph-volume", "lvm", "list", "--format", "json"))
    return [volume for volumes in report.values() for volume in volumes if "lv_path" in volume]


def find_osd(device: str, fsid: str) -> Osd | None:
    """This cluster's OSD on a disk, or None if the disk is blank. Anything else stops the pod."""
    found = signatures(device)
    if "ceph_bluestore" in found:
        osd, cluster = _raw_osd(device)
    elif found & {"LVM2_member", "crypto_LUKS"}:
        osd, cluster = _lvm_osd(device, found)
    else:
        require_blank(device)
        return None
    if cluster != fsid:
        raise Stop(f"{device} holds osd.{osd.id} of another cluster, {cluster}")
    return osd


def require_db_of(osd: Osd, device: str) -> None:
    found = label(device) if "ceph_bluestore" in signatures(device) else {}
    if (found.get("osd_uuid"), found.get("description")) != (osd.uuid, "bluefs db"):
        raise Stop(f"{device} is not the DB device of osd.{osd.id}")


def _raw_osd(device: str) -> tuple[Osd, str]:
    found = label(device)
    if found["description"] != "main":
        raise Stop(f"{device} is the {found['description']} device of the OSD {found['osd_uuid']}")
    if not found.keys() >= {"ready", "whoami", "ceph_fsid"}:
        raise Stop(f"{device} holds the OSD {found['osd_uuid']}, whose formatting did not finish")
    return Osd(int(found["whoami"]), found["osd_uuid"]), found["ceph_fsid"]


def _lvm_osd(device: str, found: set[str]) -> tuple[Osd, str]:
    target = Path(device).resolve()
    osds = [
        volume
        for volume in logical_volumes()
        if volume["type"] == "block"
        and target in [Path(path).resolve() for path in (volume["lv_path"], *volume["devices"])]
    ]
    if not osds:
        raise Stop(f"{device} is not blank: it holds {', '.join(sorted(found))}, and no OSD's data")
    if len(osds) > 1:
        raise Stop(f"{device} holds {len(osds)} OSDs: list each logical volume as a device")
    tags, path = osds[0]["tags"], osds[0]["lv_path"]
    osd = Osd(int(tags["ceph.osd_id"]), tags["ceph.osd_fsid"], path, tags.get("ceph.encrypted") == "1")
    return osd, tags["ceph.cluster_fsid"]
