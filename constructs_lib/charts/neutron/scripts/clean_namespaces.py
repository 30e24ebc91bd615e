"""Remove the host's empty network namespaces, every five minutes."""

import subprocess
import sys
import time
from pathlib import Path

from constructs_lib.k8s.scripts.program import Settings, run

CLEAN = Path("/tmp/clean")


def main(_: Settings) -> None:
    while True:
        if subprocess.run(["neutron-netns-cleanup", *sys.argv[1:]], check=False).returncode:
            CLEAN.unlink(missing_ok=True)
        else:
            CLEAN.touch()
        time.sleep(300)


if __name__ == "__main__":
    run(main)
