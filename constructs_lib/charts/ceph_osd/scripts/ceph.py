"""Calling Ceph's programs, always with a time limit."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from constructs_lib.k8s.scripts.program import Settings, Stop

CONF = Path("/etc/ceph/ceph.conf")
CEPHX_KEY = re.compile(r"A[A-Za-z0-9+/]{37,}={1,2}")


class Failed(Stop):
    """A program failed, or gave no answer in time (`status` is then None)."""

    def __init__(self, message: str, status: int | None = None) -> None:
        # ceph-volume repeats its command lines, keys included.
        super().__init__(CEPHX_KEY.sub("<key>", message))
        self.status = status


def execute(*command: object, stdin: str = "", timeout: float = 120) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failed(str(error)) from None
    if done.returncode:
        output = (done.stdout + done.stderr).strip()
        raise Failed(f"`{' '.join(words)}` exited with {done.returncode}: {output}", done.returncode)
    return done.stdout


@dataclass(frozen=True)
class Ceph:
    """The cluster, as one cephx user sees it."""

    fsid: str
    user: str
    keyring: str
    timeout: float

    @classmethod
    def configure(cls, settings: Settings) -> "Ceph":
        CONF.write_text(settings["conf"])
        return cls(settings["fsid"], settings["user"], settings["keyring"], settings["call_timeout"])

    def tell(self, *command: object, stdin: str = "") -> str:
        login = ["--name", self.user, "--keyring", self.keyring]
        return execute("ceph", *login, "--format", "json", *command, stdin=stdin, timeout=self.timeout)

    def ask(self, *command: object, stdin: str = "") -> Any:
        return json.loads(self.tell(*command, stdin=stdin))

    def osd_map(self) -> Any:
        found = self.ask("osd", "dump")
        if found["fsid"] != self.fsid:
            raise Stop(f"the monitors belong to cluster {found['fsid']}, not to {self.fsid}")
        return found
