"""The post-apply Job: restart the out-of-date OSDs, one failure domain at a time."""

import errno
import re
from dataclasses import dataclass
from typing import Any, TypedDict

from constructs_lib.charts.ceph_osd.scripts.ceph import Ceph, Failed
from constructs_lib.charts.ceph_osd.scripts.crush import Tree
from constructs_lib.charts.ceph_osd.scripts.health import Snapshot, names
from constructs_lib.charts.ceph_osd.scripts.lease import Lease
from constructs_lib.charts.ceph_osd.scripts.waiting import NotYet, until
from constructs_lib.charts.ceph_osd.scripts.workloads import Pod, Workloads
from constructs_lib.k8s.scripts.program import Settings, Stop, run, say


class Member(TypedDict):
    id: int
    uuid: str
    up_from: int
    pod: str
    place: str


class Step(TypedDict):
    """OSDs that restart together. It stays on the Lease until all of them are back."""

    domain: str
    osds: list[Member]
    noout: list[int]
    """The OSDs whose flag is this Job's to clear."""


@dataclass(frozen=True)
class Restart:
    ceph: Ceph
    workloads: Workloads
    lease: Lease
    domain_type: str
    timeout: float

    def work(self, unfinished: Step | None) -> None:
        if unfinished:
            say(f"resuming at {unfinished['domain']}")
            self.take(unfinished, [])
        while plan := until(self.plan, self.timeout, "nothing more is restarted"):
            self.take(*plan)

    def plan(self) -> tuple[Step, list[Pod]] | None:
        """The next step, once it is safe, or None when all is done."""
        if not any(pod.outdated for pod in self.workloads.pods().values()):
            return None
        now = Snapshot(self.ceph, self.workloads)
        pods = now.running_outdated()
        if not pods:
            self.replace_idle(now)
            return None
        now.require_no_blocking_flag()
        now.require_settled()
        domain, osds = self.widest_safe_unit(now, sorted(pods))
        members = [
            Member(
                id=osd,
                uuid=now.osds[osd]["uuid"],
                up_from=now.up_from[osd],
                pod=pods[osd].name,
                place=pods[osd].place,
            )
            for osd in osds
        ]
        # A flag on each OSD, since one on the bucket could not be told from an operator's later one.
        noout = [osd for osd in osds if "noout" not in now.osds[osd]["state"]]
        return Step(domain=domain, osds=members, noout=noout), [pods[osd] for osd in osds]

    def widest_safe_unit(self, now: Snapshot, outdated: list[int]) -> tuple[str, list[int]]:
        tree = Tree(self.ceph.ask("osd", "tree"))
        if self.domain_type not in {"rack", *(node["type"] for node in tree.nodes.values())}:
            raise Stop(f"the CRUSH map has no bucket of the type `{self.domain_type}`")
        units = {osd: tree.steps(osd, self.domain_type) for osd in outdated}
        for unit in min(units.values()):
            osds = [osd for osd in outdated if unit in units[osd]]
            try:
                self.ceph.tell("osd", "ok-to-stop", *osds)
                return unit, osds
            except Failed as refusal:
                if refusal.status != errno.EBUSY:
                    raise
                reason = f"without {unit}, {_pools(now, str(refusal))} would stop serving data"
            say(reason)
        # The refusal may come from an OSD that has just failed, and then it will pass.
        Snapshot(self.ceph, self.workloads).require_settled()
        raise Stop(f"{reason}. Give it more copies, or delete the OSD's pod yourself and accept the outage")

    def take(self, step: Step, pods: list[Pod]) -> None:
        self.lease.record(step)
        try:
            if pods:
                say(f"restarting {step['domain']}: {names(osd['id'] for osd in step['osds'])}")
                self.flag("set-group", step["noout"])
            for pod in pods:
                self.workloads.delete(pod)
            until(lambda: self.require_back(step), self.timeout, f"{step['domain']} has not recovered")
        finally:
            self.lease.record(step)
            self.flag("unset-group", step["noout"])
            self.lease.record({**step, "noout": []})
        self.lease.record(None)
        say(f"{step['domain']} is up and clean")

    def require_back(self, step: Step) -> None:
        now = Snapshot(self.ceph, self.workloads)
        places = {osd["place"] for osd in step["osds"]}
        for pod in now.idle_outdated():
            # This is how going back mends a domain that a bad image or option has left down.
            if pod.place in places:
                say(f"replacing pod {pod.name}, which is out of date and runs no OSD")
                self.workloads.delete(pod)
        missing = [osd["id"] for osd in step["osds"] if not (_back(osd, now) or _given_up(osd, now))]
        if missing:
            raise NotYet(f"{names(missing)}: not up yet")
        now.require_settled()

    def replace_idle(self, now: Snapshot) -> None:
        """Pods of dead or missing disks go last, when the other OSDs have shown that the change works."""
        idle = now.idle_outdated()
        unknown = [pod.name for pod in now.pods.values() if pod.outdated and pod.ready]
        if unknown:
            raise NotYet(f"Ceph knows no running OSD for the ready pod {', '.join(unknown)}")
        for pod in idle:
            say(f"replacing pod {pod.name} on {pod.node}, which runs no OSD, without waiting for it")
            self.workloads.delete(pod)

    def flag(self, command: str, osds: list[int]) -> None:
        if osds:
            self.ceph.tell("osd", command, "noout", *(f"osd.{osd}" for osd in osds))


def _back(osd: Member, now: Snapshot) -> bool:
    """Booted again, or still up because a Job was killed before deleting its pod."""
    return now.up_from.get(osd["id"], 0) > osd["up_from"] or now.pod_names.get(osd["id"]) == osd["pod"]


def _given_up(osd: Member, now: Snapshot) -> bool:
    """An operator has written the OSD off. Ceph's own marking does not count: the change may be at fault."""
    found: Any = now.osds.get(osd["id"])
    if found is None or found["uuid"] != osd["uuid"] or "destroyed" in found["state"]:
        return True
    return not found["in"] and "autoout" not in found["state"]


def _pools(now: Snapshot, refusal: str) -> str:
    groups = re.search(r'"bad_become_inactive":\s*\[([^]]*)', refusal)
    ids = {int(pool) for pool in re.findall(r'"(\d+)\.', groups[1] if groups else "")}
    return " and ".join(f"pool {p['pool_name']}" for p in now.map["pools"] if p["pool"] in ids) or "a pool"


def main(settings: Settings) -> None:
    ceph, timeout = Ceph.configure(settings), settings["timeout"]
    workloads, lease = Workloads(settings), Lease(settings["lease"])
    until(workloads.revisions, timeout, "nothing is restarted")
    workloads.retire_earlier_jobs()
    unfinished = until(lease.acquire, timeout, "nothing is restarted")
    try:
        Restart(ceph, workloads, lease, settings["failure_domain"], timeout).work(unfinished)
    finally:
        lease.release()
    pods = until(workloads.pods, timeout, "the site has changed")
    for name in sorted({pod.daemon_set for pod in pods.values() if pod.abandoned}):
        say(f"warning: DaemonSet {name} is no longer in the site, so its OSDs are left as they are")
    say("every OSD of the site is up to date")


if __name__ == "__main__":
    run(main)
