"""Running the programs of a host's daemons."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from constructs_lib.k8s.scripts.program import Stop


def call(*command: str, stdin: str = "") -> str:
    """The output of a command that must succeed."""
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Stop(f"{' '.join(command)}: {done.stderr.strip() or done.returncode}")
    return done.stdout.strip()


@contextmanager
def running(command: Sequence[str]) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a daemon and, after the block, wait for it. An error or SIGTERM here stops it.

    As a container's first process, a daemon of Open vSwitch would crash on SIGTERM.
    """
    with subprocess.Popen(command) as daemon:
        try:
            yield daemon
            raise Stop(f"the daemon exited with {daemon.wait()}")
        finally:
            daemon.terminate()
