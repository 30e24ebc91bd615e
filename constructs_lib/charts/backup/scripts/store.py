"""Where backups are, and what they are called."""

import os
import re
import shutil
import time
from pathlib import Path

from constructs_lib.charts.backup.scripts.s3 import Bucket
from constructs_lib.k8s.scripts.program import Settings, Stop

WORK = Path("/work")
"""What the containers of one pod hand to each other."""
MEMBERS = ("secrets.json", "databases.txt", "databases.sql.gz")


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def names(self) -> list[str]:
        return [each.name for each in self._path.iterdir()]

    def put(self, name: str, file: Path) -> None:
        """The file gets its name only when all of it is on the disk."""
        partial = self._path / f"{name}.partial"
        try:
            with file.open("rb") as source, partial.open("wb") as target:
                shutil.copyfileobj(source, target)
                target.flush()
                os.fsync(target)
            partial.rename(self._path / name)
        except OSError as error:
            raise Stop(f"cannot write {name}: {error.strerror}") from None
        finally:
            partial.unlink(missing_ok=True)
        folder = os.open(self._path, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)

    def get(self, name: str, file: Path) -> None:
        if name not in self.names():
            raise Stop(f"the volume has no {name}; it has: {', '.join(sorted(self.names()))}")
        file.unlink(missing_ok=True)
        file.symlink_to(self._path / name)

    def delete(self, name: str) -> None:
        (self._path / name).unlink()


def store_of(settings: Settings) -> Bucket | Folder:
    return Bucket(settings["s3"]) if "s3" in settings else Folder(Path(settings["folder"]))


def new_name(cloud: str) -> str:
    return f"{cloud}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}.tar.age"


def backups(store: Bucket | Folder, cloud: str) -> list[str]:
    """This cloud's own, oldest first."""
    return sorted(
        name for name in store.names() if re.fullmatch(rf"{cloud}-\d{{8}}T\d{{6}}Z\.tar\.age", name)
    )
