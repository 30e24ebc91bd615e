"""Run the daemon in the arguments until SIGTERM.

ovn-controller then leaves its flows and its chassis in place, which `ovn-appctl exit` would not.
"""

import sys

from constructs_lib.k8s.scripts.program import Settings, run
from constructs_lib.openstack.scripts.programs import running


def main(_: Settings) -> None:
    with running(sys.argv[1:]):
        pass


if __name__ == "__main__":
    run(main)
