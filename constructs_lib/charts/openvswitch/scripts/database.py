"""Serve the switch's database. It lies in the host's /run, so it outlasts a pod but not a reboot."""

from pathlib import Path

from constructs_lib.k8s.scripts.program import Settings, run
from constructs_lib.openstack.scripts.programs import call, running

FILE = "/run/openvswitch/conf.db"


def main(_: Settings) -> None:
    if not Path(FILE).exists():
        call("ovsdb-tool", "create", FILE)
    elif call("ovsdb-tool", "needs-conversion", FILE) == "yes":
        call("ovsdb-tool", "convert", FILE)
    remotes = ("punix:/run/openvswitch/db.sock", "db:Open_vSwitch,Open_vSwitch,manager_options")
    with running(["ovsdb-server", FILE, "--pidfile", *(f"--remote={each}" for each in remotes)]):
        pass


if __name__ == "__main__":
    run(main)
