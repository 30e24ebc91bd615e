"""Create the virtual functions of SR-IOV cards."""

from pathlib import Path

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.programs import call

LINKS = Path("/sys/class/net")


def create(name: str, wanted: int | None) -> None:
    count = LINKS / name / "device/sriov_numvfs"
    if not count.exists():
        raise Stop(f"this host has no card {name} with SR-IOV")
    present, most = int(count.read_text()), int(count.with_name("sriov_totalvfs").read_text())
    if wanted in (None, present):
        return
    if present:
        raise Stop(
            f"{name} has {present} functions, not {wanted}, and a change would take them from their guests; "
            f"empty the host, then write 0 to {count} or reboot"
        )
    if wanted and wanted > most:
        raise Stop(f"{name} can have {most} functions, not {wanted}")
    count.write_text(str(wanted))
    say(f"{name} now has {wanted} functions")


def main(devices: Settings) -> None:
    for name, device in devices.items():
        create(name, device["functions"])
        call("ip", "link", "set", "dev", name, "up", *(["mtu", str(device["mtu"])] if device["mtu"] else []))


if __name__ == "__main__":
    run(main)
