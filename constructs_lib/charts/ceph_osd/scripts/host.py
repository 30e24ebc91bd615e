"""What the OSD pods of one host share: locks, and a note of the OSD that each device path held."""

import fcntl
import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from constructs_lib.k8s.scripts.program import say

STATE = Path("/var/lib/ceph-osd-host")


class Note(NamedTuple):
    uuid: str
    id: int | None
    key: str | None = None
    """The cephx key of a raw OSD, only until its disk is formatted."""


def lock(name: str, what: str) -> int:
    """Wait for a lock. It passes through exec, and ends when its descriptor closes or its holder dies."""
    descriptor = os.open(STATE / f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o600)
    os.set_inheritable(descriptor, True)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        say(f"waiting for pod {os.pread(descriptor, 256, 0).decode()}, which holds {what}")
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    os.ftruncate(descriptor, 0)
    os.write(descriptor, os.environ["POD_NAME"].encode())
    return descriptor


def remember(device: str, note: Note) -> None:
    draft = _file(device).with_suffix(".new")
    draft.touch(0o600)
    with draft.open("w") as file:
        json.dump(note._asdict(), file)
        file.flush()
        os.fsync(file)
    draft.replace(_file(device))


def recall(device: str) -> Note | None:
    return Note(**json.loads(_file(device).read_text())) if _file(device).exists() else None


def _file(device: str) -> Path:
    return STATE / f"{hashlib.sha256(device.encode()).hexdigest()}.json"
