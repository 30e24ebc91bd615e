"""Run a service's migration commands, and explain the one failure that no retry can mend."""

import subprocess

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say

NEWER_SCHEMA = ("Can't locate revision", "No such revision or branch")
"""What alembic says of a revision that its code does not have."""


def shown(command: list[str]) -> tuple[int, str]:
    """Run a command, with its output in the log as it comes. Returns its exit status and that output."""
    say(f"running {' '.join(command)}")
    lines = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        for line in process.stdout or ():
            say(line.rstrip("\n"))
            lines.append(line)
    return process.returncode, "".join(lines)


def run_steps(settings: Settings) -> None:
    for command in settings["steps"]:
        status, output = shown(command)
        if status and any(sign in output for sign in NEWER_SCHEMA):
            raise Stop(
                "the database's schema is newer than this image's code, and a migration cannot be undone; "
                "apply the newer image again, or restore a backup from before the upgrade"
            )
        if status:
            raise Stop(f"{' '.join(command)} exited with {status}")


if __name__ == "__main__":
    run(run_steps)
