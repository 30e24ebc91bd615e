"""The scheduler's files on a host.

Each revision of the config has a folder of its own, which its manifest names. So replacing the manifest
changes all files at once, and putting the earlier manifest back undoes all.
"""

import json
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

MANIFEST = "kubernetes-scheduler.yaml"
MARK = "cdk8s-openstack.io/anchor-revision"
_RUNS_SCHEDULER = re.compile(
    r"""
      ^[^#\n]*\bimage["']?:\s*\S*\bkube-scheduler\b
    | (^\s*-|^[^#\n]*\bcommand["']?:\s*\[)\s*["']?(\S*/)?kube-scheduler(["',\]\s]|$)
    """,
    re.MULTILINE | re.VERBOSE,
)


class Revision(NamedTuple):
    """A scheduler. One that something else installed has only manifests."""

    id: str
    manifests: dict[str, str]
    files: dict[str, str]


def _read(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def write(path: Path, text: str) -> None:
    """Replace a file in one step, unless it is right already. Only root can read it."""
    if path.is_file() and _read(path) == text and not path.stat().st_mode & 0o077:
        return
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The kubelet skips names that start with a dot.
    draft = path.with_name(f".{path.name}.new")
    with draft.open("wb") as stream:
        draft.chmod(0o600)
        stream.write(text.encode(errors="surrogateescape"))
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(path)


class Host:
    def __init__(self, manifests: Path, files: Path) -> None:
        self._manifests, self._revisions = manifests, files / "revisions"
        self._last_good, self._adopted = files / "last-good.json", files / "adopted"

    def last_good(self) -> Revision | None:
        return Revision(**json.loads(self._last_good.read_bytes())) if self._last_good.exists() else None

    def foreign(self) -> dict[str, str]:
        """The manifests that we did not write, and that run a scheduler or have the name of ours."""
        good = self.last_good()
        found = {}
        for path in sorted(self._manifests.iterdir()):
            if path.name.startswith(".") or not path.is_file():
                continue
            text = _read(path)
            if path.name == MANIFEST and MARK in text:
                continue
            # Once the file has been ours, anything in it but a scheduler is damage.
            if _RUNS_SCHEDULER.search(text) or (path.name == MANIFEST and not (good and good.id)):
                found[path.name] = text
        return found

    def adopt(self, manifests: dict[str, str]) -> None:
        """Take these away from the kubelet. They come back if no scheduler of ours has worked or does."""
        for name, text in manifests.items():
            write(self._adopted / name, text)
        good = self.last_good()
        if not (good and good.id):
            self._remember(Revision("", manifests, {}))
        for name in manifests:
            (self._manifests / name).unlink()

    def install(self, revision: Revision) -> None:
        for name, text in revision.files.items():
            write(self._revisions / revision.id / name, text)
        if MANIFEST not in revision.manifests:
            (self._manifests / MANIFEST).unlink(missing_ok=True)
        for name, text in revision.manifests.items():
            write(self._manifests / name, text)

    def confirm(self, revision: Revision) -> None:
        """Make the running revision the last good one, and delete the others with their keys."""
        self._remember(revision)
        for folder in self._revisions.iterdir():
            if folder.name != revision.id:
                shutil.rmtree(folder)

    def remove(self) -> None:
        if MANIFEST not in self.foreign():
            (self._manifests / MANIFEST).unlink(missing_ok=True)
        self._last_good.unlink(missing_ok=True)
        if self._revisions.exists():
            shutil.rmtree(self._revisions)

    def _remember(self, revision: Revision) -> None:
        write(self._last_good, json.dumps(revision._asdict()))
