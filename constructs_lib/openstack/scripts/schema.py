"""Run a service's schema migration, and explain the one failure that no retry can mend."""

import subprocess

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say


def step(command: list[str]) -> None:
    say(f"running {' '.join(command)}")
    newer = False
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        for line in process.stdout or ():
            say(line.rstrip("\n"))
            newer |= "Can't locate revision" in line
    if process.returncode and newer:
        raise Stop(
            "the database's schema is newer than this image's code, and a migration cannot be undone; "
            "apply the newer image again, or restore a backup from before the upgrade"
        )
    if process.returncode:
        raise Stop(f"{' '.join(command)} exited with {process.returncode}")


def main(settings: Settings) -> None:
    for command in settings["steps"]:
        step(command)


if __name__ == "__main__":
    run(main)
