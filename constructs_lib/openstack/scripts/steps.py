"""Run a service's migration commands, and explain the one failure that no retry can mend."""

import subprocess

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say


def status_of(command: list[str]) -> int:
    say(f"running {' '.join(command)}")
    newer = False
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        for line in process.stdout or ():
            say(line.rstrip("\n"))
            newer |= "Can't locate revision" in line or "No such revision or branch" in line
    if process.returncode and newer:
        raise Stop(
            "the database's schema is newer than this image's code, and a migration cannot be undone; "
            "apply the newer image again, or restore a backup from before the upgrade"
        )
    return process.returncode


def run_steps(settings: Settings) -> None:
    for command in settings["steps"]:
        if status := status_of(command):
            raise Stop(f"{' '.join(command)} exited with {status}")


if __name__ == "__main__":
    run(run_steps)
