"""Give the host's libvirtd and its guests' QEMU a certificate each, for all of the host's addresses."""

import os
import socket
from pathlib import Path

import psutil

from constructs_lib.k8s.scripts.authority import signed
from constructs_lib.k8s.scripts.program import Settings, run


def put(path: Path, text: str, owner: int) -> None:
    """In one step, since a running guest may be reading it."""
    path.parent.mkdir(exist_ok=True)
    new = path.with_suffix(".new")
    new.touch(0o400)
    new.write_text(text)
    os.chown(new, owner, owner)
    new.replace(path)


def main(settings: Settings) -> None:
    authority, key = (Path("/opt/authority", name).read_bytes() for name in ("tls.crt", "tls.key"))
    hosts = sorted({os.environ["NODE_NAME"], socket.gethostname(), socket.getfqdn()})
    addresses = {
        each.address
        for link in psutil.net_if_addrs().values()
        for each in link
        # Every guest's tap device has a link-local address, which comes with its `%interface`.
        if each.family in (socket.AF_INET, socket.AF_INET6) and "%" not in each.address
    }
    for name, owner in (("libvirt", 0), ("qemu", settings["qemu_user"])):
        made = signed(authority, key, name, hosts, sorted(addresses | {os.environ["HOST_IP"]}))
        folder = Path(settings["folder"], name)
        put(folder / "ca-cert.pem", authority.decode(), owner)
        for role in ("server", "client"):
            put(folder / f"{role}-cert.pem", made["tls.crt"], owner)
            put(folder / f"{role}-key.pem", made["tls.key"], owner)


if __name__ == "__main__":
    run(main)
