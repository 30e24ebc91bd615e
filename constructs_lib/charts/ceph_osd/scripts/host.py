"""What the OSD pods of one host share: locks, and a note of the OSD that each device path held."""

import fcntl
import hashlib
import json
import os
from pathlib import Path
from typing import Any

from constructs_lib.k8s.scripts.program import say

STATE = Path("/var/lib/ceph-osd-host")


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


def remember(device: str, uuid: str, osd_id: int | None) -> None:
    draft = _note(device).with_suffix(".new")
    with draft.open("w") as file:
        json.dump({"device": device, "uuid": uuid, "id": osd_id}, file)
        file.flush()
        os.fsync(file)
    draft.replace(_note(device))


def recall(device: str) -> Any:
    return json.loads(_note(device).read_text()) if _note(device).exists() else {}


def _note(device: str) -> Path:
    return STATE / f"{hashlib.sha256(device.encode()).hexdigest()}.json"
