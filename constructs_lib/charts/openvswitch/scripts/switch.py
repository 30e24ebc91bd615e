"""Run ovs-vswitchd, and hand its flows over to the next pod.

A new ovs-vswitchd has no flows, so it would drop guests' traffic, and the host's own, until an agent returns.
"""

import os
import shutil
import subprocess
import time
from pathlib import Path

from constructs_lib.k8s.scripts.program import Settings, run, say
from constructs_lib.openstack.scripts.programs import call, running
from constructs_lib.openstack.scripts.vswitch import set_keys, vsctl

SAVED = Path("/opt/saved/flows")
RESTORE = SAVED / "restore.sh"


def save() -> None:
    SAVED.mkdir()
    os.environ["TMPDIR"] = str(SAVED)
    script = call(
        "/usr/share/openvswitch/scripts/ovs-save", "save-flows", *vsctl("--real", "list-br").split()
    )
    RESTORE.write_text(script)
    say("flows saved")


def restore() -> None:
    # A change without --no-wait returns once ovs-vswitchd has its bridges.
    vsctl("set", "Open_vSwitch", ".", f"external_ids:cdk8s-openstack-started={time.time_ns()}")
    if RESTORE.exists():
        # What fails here is left to the agents, which is better than a switch that does not start.
        subprocess.run(["sh", RESTORE], check=False)
        say("flows restored")
    shutil.rmtree(SAVED, ignore_errors=True)
    vsctl("remove", "Open_vSwitch", ".", "other_config", "flow-restore-wait")


def main(settings: Settings) -> None:
    vsctl("--retry", "--no-wait", "init")
    # Until the flows are back, the kernel goes on forwarding by those that it has.
    set_keys("other_config", settings["other_config"] | {"flow-restore-wait": "true"})
    with running(["ovs-vswitchd", "--pidfile", "--mlockall", *settings["arguments"]]) as daemon:
        restore()
        try:
            daemon.wait()
        except SystemExit:
            save()
            raise


if __name__ == "__main__":
    run(main)
