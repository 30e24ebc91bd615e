"""Run libvirtd so that its guests outlive the pod, and keep its Ceph keys up to date."""

import os
import shutil
import stat
import time
from pathlib import Path

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.programs import call, running

READY = Path("/tmp/ready")
CLIENT_FILES = {
    "CA/cacert.pem": "ca-cert.pem",
    "libvirt/clientcert.pem": "client-cert.pem",
    "libvirt/private/clientkey.pem": "client-key.pem",
}
"""Where, under /etc/pki, libvirtd looks when it calls another host."""


def outer_cgroups(root: Path) -> list[str]:
    """Groups outside the pod's, since the container runtime kills all that is left in that one."""
    if (root / "cgroup.controllers").exists():
        hierarchies = [root]
    else:
        # A new cpuset of cgroup v1 has no processors, and nothing is killed through that hierarchy.
        hierarchies = [each.parent for each in root.glob("*/cgroup.procs") if each.parent.name != "cpuset"]
    if not hierarchies:
        raise Stop(f"the host has no cgroups at {root}, so guests would die with this pod")
    groups = sorted({each.resolve() / "cdk8s-openstack-libvirt" for each in hierarchies})
    for each in groups:
        each.mkdir(exist_ok=True)
    return [str(each / "cgroup.procs") for each in groups]


def kvm_group(device: Path, fallback: int) -> int:
    """The number of the group that may use KVM, which differs between the host and the image."""
    if not device.exists():
        return fallback
    found = device.stat()
    if found.st_gid and found.st_mode & stat.S_IWGRP:
        return found.st_gid
    os.chown(device, -1, fallback)
    device.chmod(stat.S_IMODE(found.st_mode) | 0o660)
    return fallback


def configure(settings: Settings) -> None:
    shutil.copyfile("/opt/config/libvirtd.conf", "/etc/libvirt/libvirtd.conf")
    qemu = Path("/opt/config/qemu.conf").read_text(encoding="utf-8")
    if "\ngroup = " not in f"\n{qemu}":
        qemu += f'group = "+{kvm_group(Path("/dev/kvm"), settings["qemu_user"])}"\n'
    Path("/etc/libvirt/qemu.conf").write_text(qemu, encoding="utf-8")
    for path, name in CLIENT_FILES.items():
        link = Path("/etc/pki", path)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(Path(settings["folder"], "libvirt", name))


def define_secrets(folder: Path, defined: dict[str, str]) -> None:
    """The kubelet adds and changes the files, each named by its UUID, as their Secrets do."""
    for file in sorted(folder.glob("[0-9a-f]*")):
        uuid, key = file.name, file.read_text().strip()
        if defined.get(uuid) != key:
            usage = f"<usage type='ceph'><name>{uuid}</name></usage>"
            xml = f"<secret ephemeral='yes' private='no'><uuid>{uuid}</uuid>{usage}</secret>"
            call("virsh", "secret-define", "--file", "/dev/stdin", stdin=xml)
            call("virsh", "secret-set-value", uuid, "--file", "/dev/stdin", stdin=key)
            defined[uuid] = key
            say(f"Ceph secret {uuid} set")


def answers() -> bool:
    try:
        return bool(call("virsh", "uri"))
    except Stop:
        return False


def main(settings: Settings) -> None:
    READY.unlink(missing_ok=True)
    configure(settings)
    # libvirtd leaves the pod's cgroup before it starts any guest, and still ends when this process does.
    leave = 'for group; do echo $$ > "$group"; done; exec setpriv --pdeathsig TERM libvirtd --listen'
    with running(["sh", "-ec", leave, "sh", *outer_cgroups(Path("/sys/fs/cgroup"))]) as daemon:
        while daemon.poll() is None and not answers():
            time.sleep(0.2)
        defined: dict[str, str] = {}
        while daemon.poll() is None:
            define_secrets(Path("/opt/ceph"), defined)
            READY.touch()
            time.sleep(2)


if __name__ == "__main__":
    run(main)
