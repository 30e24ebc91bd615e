"""Move the test run into network, mount and PID namespaces of its own, so that nothing outlives it."""

import os
import signal
import subprocess
import sys

_MARK = "LIVE_TESTS_ISOLATED"

# This shell stays as process 1, which reaps orphans. When it ends, the kernel ends all the others.
_INIT = 'ip link set lo up && mkdir -p /run/netns && mount -t tmpfs netns /run/netns && "$@"; exit $?'


def is_isolated():
    return _MARK in os.environ


def rerun_isolated():
    """Run this process's command again inside new namespaces, and exit as it does."""
    unshare = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
    command = ["sh", "-c", _INIT, "init", sys.executable, *sys.orig_argv[1:]]
    environment = os.environ | {_MARK: "1"}
    child = subprocess.Popen(["setpriv", "--pdeathsig=KILL", *unshare, *command], env=environment)
    # The terminal sends Ctrl-C to the inner run too, which reports and cleans up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os._exit(child.wait())
