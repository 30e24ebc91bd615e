"""Keep the scheduler's static pod on this host. With the argument `remove`, take it away."""

import fcntl
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from constructs_lib.charts.kubernetes_scheduler.scripts.host import Host, Revision
from constructs_lib.charts.kubernetes_scheduler.scripts.revision import trouble, wanted
from constructs_lib.k8s.scripts.program import Settings, Stop, run, say


class Anchor:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.host = Host(Path(settings["manifests"]), Path(settings["files"]))
        self.ready, self.removed = Path(settings["state"], "ready"), Path(settings["state"], "removed")
        self.deadlines: dict[str, float] = {}
        self.rejected: dict[str, str] = {}
        self.on_trial = False

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The pre-stop hook runs beside the loop."""
        with Path(self.settings["state"], "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def keep(self) -> None:
        # Read once: the kubelet updates a ConfigMap on every host together, and a rollout goes host by host.
        pod, config = (
            Path(self.settings["source"], name).read_text(encoding="utf-8")
            for name in ("pod.yaml", "config.yaml")
        )
        self.ready.unlink(missing_ok=True)
        self.removed.unlink(missing_ok=True)
        said = ""
        try:
            while True:
                with self.locked():
                    revision = wanted(self.settings, pod, config)
                    problem = "removed on request" if self.removed.exists() else self.step(revision)
                if problem:
                    self.ready.unlink(missing_ok=True)
                else:
                    self.ready.touch()
                if (news := f"revision {revision.id}: {problem or 'healthy'}") != said:
                    say(said := news)
                time.sleep(self.settings["period"])
        finally:
            # The anchor that follows this one cannot be placed without a scheduler.
            with self.locked():
                if self.on_trial and (good := self.host.last_good()):
                    self.host.install(good)

    def step(self, revision: Revision) -> str | None:
        """Put the files right. Returns why the host is not ready, or None."""
        good = self.host.last_good()
        if good and revision.id in self.rejected:
            if good.id:
                self.make_room()
                self.host.install(good)
            return self.rejected[revision.id]
        self.make_room()
        good = self.host.last_good()
        self.on_trial = good != revision
        self.host.install(revision)
        problem = trouble(revision, self.settings["port"])
        deadline = self.deadlines.setdefault(revision.id, time.monotonic() + self.settings["timeout"])
        if not problem:
            self.host.confirm(revision)
            self.on_trial, self.deadlines = False, {}
        elif good and self.on_trial and time.monotonic() > deadline:
            self.host.install(good)
            self.on_trial = False
            self.rejected[revision.id] = (
                f"not healthy after {self.settings['timeout']} s ({problem}), so the last good files are "
                "back. Correct the site, or delete this pod to try again"
            )
        return problem

    def make_room(self) -> None:
        if foreign := self.host.foreign():
            if not self.settings["adopt"]:
                raise Stop(
                    f"this host has a scheduler that the anchor did not install: {', '.join(foreign)}. "
                    "Move it out of the kubelet's folder, or set `anchor.adopt`"
                )
            say(f"adopting {', '.join(foreign)}")
            self.on_trial = True
            self.host.adopt(foreign)

    def remove(self) -> None:
        with self.locked():
            self.removed.touch()
            self.host.remove()


def main(settings: Settings) -> None:
    anchor = Anchor(settings)
    if sys.argv[1:] == ["remove"]:
        anchor.remove()
    else:
        anchor.keep()


if __name__ == "__main__":
    run(main)
