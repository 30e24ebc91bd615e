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
# Group 6 is the host's `disk`, which keeps the device open to the OSD when udev gives it back to root.
AS_CEPH = ("--setuser", "ceph", "--setgroup", "6")
FORMAT_TIMEOUT = 1800


def prepare(ceph: Ceph, settings: Settings) -> None:
    # One at a time on a host, so that two new disks do not pick the same id.
    turn = host.lock("format", "the turn to format")
    device, osd = settings["device"], next_osd(ceph, settings)
    for path in filter(None, (device, settings["db"])):
        disk.require_blank(path)
    if settings["encrypted"]:
        _require_no_other_cluster(ceph.fsid)

    say(f"formatting {device}, which is blank")
    # A pod that is deleted now finishes first: nothing here can clean up half an OSD.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    # Noted first, so that a pod that keeps failing tries again with the same id, and not with a new one.
    host.remember(device, osd)
    if osd.key:
        _format_raw(ceph, settings, osd, osd.key)
    else:
        _format_encrypted(settings, osd)
    os.close(turn)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})


def next_osd(ceph: Ceph, settings: Settings) -> host.Note:
    """The OSD to make. It takes the id of one that was destroyed on this host, at best on this path."""
    last = host.recall(settings["device"])
    for osd in ceph.osd_map()["osds"]:
        if last and osd["uuid"] == last.uuid and not osd["up"] and "destroyed" not in osd["state"]:
            if last.key and "new" in osd["state"] and not settings["encrypted"]:
                return last._replace(id=osd["osd"])
            raise Stop(
                f"{settings['device']} is blank, but it held osd.{osd['osd']}, which the cluster still "
                f"expects. If that disk is gone for good, run `ceph osd destroy {osd['osd']}`"
            )
    tree = Tree(ceph.ask("osd", "tree"))
    free = tree.destroyed(tree.host_bucket(os.environ["NODE_NAME"]), settings["device_class"])
    osd_id = last.id if last and last.id in free else min(free, default=None)
    key = None if settings["encrypted"] else execute("ceph-authtool", "--gen-print-key").strip()
    return host.Note(str(uuid4()), osd_id, key)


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


def _format_raw(ceph: Ceph, settings: Settings, osd: host.Note, key: str) -> None:
    request = {"cephx_secret": key}
    if settings["device_class"]:
        request["crush_device_class"] = settings["device_class"]
    reused = [] if osd.id is None else [osd.id]
    given = ceph.ask("-i", "-", "osd", "new", osd.uuid, *reused, stdin=json.dumps(request))["osdid"]
    folder = data_folder(given, settings["device"], settings["db"])
    options = ["--id", given, "--osd-uuid", osd.uuid, "--osd-data", folder, "--osd-objectstore", "bluestore"]
    execute("ceph-osd", "--mkfs", *options, "--keyfile", "-", *AS_CEPH, stdin=key, timeout=FORMAT_TIMEOUT)


def _format_encrypted(settings: Settings, osd: host.Note) -> None:
    options = {
        "--data": settings["device"],
        "--block.db": settings["db"],
        "--crush-device-class": settings["device_class"],
        "--osd-fsid": osd.uuid,
        "--osd-id": osd.id,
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
