"""The OSD pod: claim one disk, format it if it is blank, and become its `ceph-osd`."""

import os
import shutil
from pathlib import Path

from constructs_lib.charts.ceph_osd.scripts import disk, host
from constructs_lib.charts.ceph_osd.scripts.ceph import Ceph, execute
from constructs_lib.charts.ceph_osd.scripts.crush import Tree
from constructs_lib.charts.ceph_osd.scripts.prepare import AS_CEPH, OSDS, data_folder, prepare
from constructs_lib.k8s.scripts.program import Settings, Stop, run, say


def main(settings: Settings) -> None:
    ceph = Ceph.configure(settings)
    device = settings["device"]
    claim([path for path in (device, settings["db"]) if path])
    osd = disk.find_osd(device, ceph.fsid)
    if osd is None:
        prepare(ceph, settings)
        osd = disk.find_osd(device, ceph.fsid)
    if osd is None:
        raise Stop(f"{device} is still blank after formatting")
    # Two paths to one disk, or a disk and a volume on it, are different devices with the same OSD.
    host.lock(osd.uuid, f"osd.{osd.id}")
    if not any((known["osd"], known["uuid"]) == (osd.id, osd.uuid) for known in ceph.osd_map()["osds"]):
        raise Stop(f"{device} holds osd.{osd.id}, which was destroyed or purged. Erase the disk to reuse it")
    if settings["encrypted"] and not osd.encrypted:
        say(f"warning: osd.{osd.id} was made without encryption, and stays so until its disk is replaced")
    host.remember(device, host.Note(osd.uuid, osd.id))

    folder = activate(osd, settings)
    shutil.chown(Path(settings["socket"]).parent, "ceph", "ceph")
    options = ["--id", str(osd.id), "--osd-data", str(folder), "--admin-socket", settings["socket"]]
    options += placement(Tree(ceph.ask("osd", "tree")), osd.id, settings["location"])
    say(f"starting osd.{osd.id} on {device}")
    os.execvp("ceph-osd", ["ceph-osd", "--foreground", *options, *AS_CEPH])


def claim(devices: list[str]) -> None:
    """Hold the devices for as long as this process, and the OSD that it becomes, lives."""
    names = {disk.identity(device): device for device in devices}
    if len(names) < len(devices):
        raise Stop(f"{' and '.join(devices)} are the same device")
    for name, device in sorted(names.items()):
        host.lock(name, device)
        disk.wait_until_closed(device)
    if any(disk.identity(device) != name for name, device in names.items()):
        raise Stop(f"{' or '.join(devices)} became another device during the wait")


def activate(osd: disk.Osd, settings: Settings) -> Path:
    if osd.logical_volume:
        disk.wait_until_closed(osd.logical_volume)
        execute("ceph-volume", "lvm", "activate", "--no-systemd", "--no-tmpfs", osd.id, osd.uuid, timeout=600)
        return OSDS / f"ceph-{osd.id}"
    if settings["db"]:
        disk.require_db_of(osd, settings["db"])
    folder = data_folder(osd.id, settings["device"], settings["db"])
    paths = ["--dev", settings["device"], "--path", folder]
    execute("ceph-bluestore-tool", "prime-osd-dir", *paths, "--no-mon-config")
    for file in folder.iterdir():
        shutil.chown(file, "ceph")
    return folder


def placement(tree: Tree, osd_id: int, location: dict[str, str]) -> list[str]:
    """Options that place a new OSD, and leave any other where it is: a move would shift its data."""
    wanted = {**location, "host": tree.host_bucket(os.environ["NODE_NAME"])}
    text = " ".join(f"{kind}={name}" for kind, name in wanted.items())
    actual = tree.location(osd_id)
    if actual and not wanted.items() <= actual.items():
        say(f"warning: osd.{osd_id} is not at {text}, and stays where it is. See `ceph osd crush move`")
    return [f"--crush-location={text}", f"--osd-crush-update-on-start={'false' if actual else 'true'}"]


if __name__ == "__main__":
    run(main)
