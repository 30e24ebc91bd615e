"""Making an OSD on a blank disk: the only code that writes to a disk."""

import json
import os
import shutil
import signal
from pathlib import Path
from uuid import uuid4

from constructs_lib.charts.ceph_osd.scripts import disk, host
from constructs_lib.charts.ceph_osd.scripts.ceph import Ceph, execute
from constructs_lib.charts.ceph_osd.scripts.crush import Tree
from constructs_lib.k8s.scripts.program import Settings, Stop, say

OSDS = Path("/var/lib/ceph/osd")
# The group keeps the disk open to the OSD when udev gives it back to root.
AS_CEPH = ("--setuser", "ceph", "--setgroup", "disk")
FORMAT_TIMEOUT = 1800


def prepare(ceph: Ceph, settings: Settings) -> None:
    # One at a time on a host, so that two new disks do not pick the same id.
    turn = host.lock("format", "the turn to format")
    device, uuid = settings["device"], str(uuid4())
    osd_id = reusable_id(ceph, settings)
    for path in filter(None, (device, settings["db"])):
        disk.require_blank(path)
    if settings["encrypted"]:
        _require_no_other_cluster(ceph.fsid)

    say(f"formatting {device}, which is blank")
    # A pod that is deleted now finishes first: nothing here can clean up half an OSD.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    # Noted first, so that a pod that keeps failing does not take a new id at each attempt.
    host.remember(device, uuid, osd_id)
    (_format_encrypted if settings["encrypted"] else _format_raw)(ceph, settings, uuid, osd_id)
    os.close(turn)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})


def reusable_id(ceph: Ceph, settings: Settings) -> int | None:
    """The id of a destroyed OSD of this host: the one that this path held, if it is among them."""
    last = host.recall(settings["device"])
    for osd in ceph.osd_map()["osds"]:
        if osd["uuid"] == last.get("uuid") and not osd["up"] and "destroyed" not in osd["state"]:
            raise Stop(
                f"{settings['device']} is blank, but it held osd.{osd['osd']}, which the cluster still "
                f"expects. If that disk is gone for good, run `ceph osd destroy {osd['osd']}`"
            )
    tree = Tree(ceph.ask("osd", "tree"))
    free = tree.destroyed(tree.host_bucket(os.environ["NODE_NAME"]), settings["device_class"])
    return min(free, key=lambda osd_id: osd_id != last.get("id"), default=None)


def data_folder(osd_id: int, device: str, db: str | None) -> Path:
    """A new folder of links to a raw OSD's devices. All that lasts is on the devices."""
    folder = OSDS / f"ceph-{osd_id}"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.chown(folder, "ceph", "ceph")
    for name, target in (("block", device), ("block.db", db)):
        (folder / name).unlink(missing_ok=True)
        if target:
            (folder / name).symlink_to(target)
            shutil.chown(target, "ceph")
    return folder


def _format_raw(ceph: Ceph, settings: Settings, uuid: str, osd_id: int | None) -> None:
    key = execute("ceph-authtool", "--gen-print-key").strip()
    request = {"cephx_secret": key}
    if settings["device_class"]:
        request["crush_device_class"] = settings["device_class"]
    reused = [] if osd_id is None else [osd_id]
    given = ceph.ask("-i", "-", "osd", "new", uuid, *reused, stdin=json.dumps(request))["osdid"]
    host.remember(settings["device"], uuid, given)
    folder = data_folder(given, settings["device"], settings["db"])
    options = ["--id", given, "--osd-uuid", uuid, "--osd-data", folder, "--osd-objectstore", "bluestore"]
    execute("ceph-osd", "--mkfs", *options, "--keyfile", "-", *AS_CEPH, stdin=key, timeout=FORMAT_TIMEOUT)


def _format_encrypted(_: Ceph, settings: Settings, uuid: str, osd_id: int | None) -> None:
    options = {
        "--data": settings["device"],
        "--block.db": settings["db"],
        "--crush-device-class": settings["device_class"],
        "--osd-fsid": uuid,
        "--osd-id": osd_id,
    }
    given = [word for option in options.items() if option[1] is not None for word in option]
    execute("ceph-volume", "lvm", "prepare", "--bluestore", "--dmcrypt", *given, timeout=FORMAT_TIMEOUT)


def _require_no_other_cluster(fsid: str) -> None:
    """When `ceph-volume lvm prepare` fails, it erases every volume with the new id, whatever its cluster."""
    for volume in disk.logical_volumes():
        if volume["tags"].get("ceph.cluster_fsid") != fsid:
            raise Stop(
                f"will not make an encrypted OSD beside {volume['lv_path']}, which belongs to another "
                "cluster: ceph-volume could erase it"
            )
