"""Archive the rows of servers that were deleted long ago."""

import subprocess
from datetime import datetime, timedelta, timezone

from constructs_lib.k8s.scripts.program import Settings, Stop, run


def main(settings: Settings) -> None:
    before = datetime.now(timezone.utc) - timedelta(days=settings["days"])
    command = ["nova-manage", "db", "archive_deleted_rows", "--all-cells", "--until-complete", "--task-log"]
    command += [
        "--verbose",
        "--before",
        f"{before:%Y-%m-%d %H:%M:%S}",
        *(["--purge"] if settings["purge"] else []),
    ]
    # 1 means that it archived some rows.
    if (status := subprocess.run(command, check=False).returncode) not in (0, 1):
        raise Stop(f"nova-manage exited with {status}")


if __name__ == "__main__":
    run(main)
