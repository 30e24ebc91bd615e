"""Succeed if the pod has a TCP connection to the port in the first argument."""

import sys
from pathlib import Path

ESTABLISHED = "01"


def remote_ports() -> set[int]:
    tables = [each.read_text().splitlines()[1:] for each in Path("/proc/net").glob("tcp*")]
    rows = [line.split() for table in tables for line in table]
    return {int(remote.rpartition(":")[2], 16) for _, _, remote, state, *_ in rows if state == ESTABLISHED}


if __name__ == "__main__" and int(sys.argv[1]) not in remote_ports():
    sys.exit(f"no connection to port {sys.argv[1]}")
