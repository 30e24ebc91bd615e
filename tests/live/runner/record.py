"""What ran in a cluster, kept after its pods are gone."""

import contextlib
import os
import time
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(kw_only=True)
class Run:
    """One start of one container. Times are those of `time.time()`."""

    namespace: str
    pod: str
    labels: dict[str, str] = field(repr=False)
    node: str
    container: str
    image: str = field(repr=False)
    command: list[str] = field(repr=False)
    log_file: Path
    started: float = field(default_factory=time.time, repr=False)
    finished: float | None = field(default=None, repr=False)
    exit_code: int | None = None
    # It ended unasked, by an error or when it should have gone on, or a failed probe or hook ended it.
    crashed: bool = False
    # Failures of probes and hooks, which a kubelet would report as events.
    notes: list[str] = field(default_factory=list, repr=False)

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    def note(self, text):
        if text not in self.notes[-1:]:
            self.notes.append(text)

    def __str__(self):
        lines = [*self.log.splitlines()[-25:], *self.notes[-2:]]
        title = f"{self.namespace}/{self.pod} {self.container}, exit code {self.exit_code} ({self.log_file})"
        return "\n    ".join([title, *(line[:400] for line in lines)])


def sample_command_lines(seen, stopped):
    """Add what `ps` would show inside containers to `seen`. A process of a few milliseconds can be missed."""
    outside = Path("/proc/self/ns/pid").readlink()
    while not stopped.wait(0.2):
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "ns/pid").readlink() != outside:
                    seen.add(os.fsdecode((process / "cmdline").read_bytes()).replace("\0", " ").strip())
