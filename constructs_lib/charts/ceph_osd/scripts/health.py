"""The proof that no OSD is on its way down or up, and that every copy of the data is there."""

from collections.abc import Iterable
from typing import Any

from constructs_lib.charts.ceph_osd.scripts.ceph import Ceph, Failed
from constructs_lib.charts.ceph_osd.scripts.waiting import NotYet
from constructs_lib.charts.ceph_osd.scripts.workloads import Pod, Workloads

NEEDED = {"active", "clean"}
UNSOUND = {"stale", "laggy", "wait", "inconsistent", "repair"}
# With the first a restarted OSD stays down. With the second, clients hang on a stopped one.
BLOCKING_FLAGS = {"noup", "nodown"}


def names(osds: Iterable[int]) -> str:
    return ", ".join(f"osd.{osd}" for osd in sorted(osds))


class Snapshot:
    """The pods and the OSDs, joined by the pod name that each OSD reports when it boots."""

    def __init__(self, ceph: Ceph, workloads: Workloads) -> None:
        self.ceph = ceph
        self.pods = workloads.pods()
        # Read before the map, so that an OSD that is up with a new pod is up because of that pod.
        metadata = ceph.ask("osd", "metadata")
        self.map = ceph.osd_map()
        self.osds: dict[int, Any] = {osd["osd"]: osd for osd in self.map["osds"]}
        self.up_from: dict[int, int] = {osd["osd"]: osd["up_from"] for osd in self.map["osds"] if osd["up"]}
        self.pod_names: dict[int, str] = {
            osd["id"]: osd["pod_name"]
            for osd in metadata
            if osd["id"] in self.up_from
            and osd.get("pod_namespace") == workloads.namespace
            and osd.get("pod_name", "").startswith(workloads.settings["pod_prefix"])
        }

    def running_outdated(self) -> dict[int, Pod]:
        pods = {osd: self.pods[name] for osd, name in self.pod_names.items() if name in self.pods}
        return {osd: pod for osd, pod in pods.items() if pod.outdated}

    def idle_outdated(self) -> list[Pod]:
        """Out-of-date pods that run no OSD, by Kubernetes' word and by Ceph's."""
        busy = set(self.pod_names.values())
        return [
            pod
            for pod in self.pods.values()
            if pod.outdated and not (pod.ready or pod.stopping or pod.name in busy)
        ]

    def require_settled(self) -> None:
        steady = {pod.name for pod in self.pods.values() if pod.ready and not pod.stopping}
        if doubtful := [osd for osd, name in self.pod_names.items() if name not in steady]:
            raise NotYet(f"{names(doubtful)}: marked up, but the pod is stopping or not ready")
        try:
            self._require_clean()
        except Failed as failure:
            raise NotYet(f"no word on the placement groups (is a mgr running?): {failure}") from None

    def require_no_blocking_flag(self) -> None:
        holders = [self.map["flags_set"], *(osd["state"] for osd in self.osds.values())]
        holders += [*self.map["crush_node_flags"].values(), *self.map["device_class_flags"].values()]
        if flags := BLOCKING_FLAGS & {flag for holder in holders for flag in holder}:
            raise NotYet(f"the flag {' and '.join(sorted(flags))} is set")

    def _require_clean(self) -> None:
        # The summary spares the mgr from listing every group at each poll of a long recovery.
        states = self.ceph.ask("pg", "stat")["pg_summary"]["num_pg_by_state"]
        if unclean := [f"{state['num']} {state['name']}" for state in states if not _clean(state["name"])]:
            down = names(self.osds.keys() - self.up_from.keys()) or "none"
            raise NotYet(f"placement groups are not clean: {', '.join(unclean)} (OSDs down: {down})")
        report = self.ceph.ask("pg", "dump", "pgs")
        groups = report.get("pg_stats", [])
        expected = sum(pool["pg_num"] for pool in self.map["pools"])
        if not report["pg_ready"] or len(groups) < expected or not all(map(self._proved, groups)):
            raise NotYet("some placement groups have not reported since their OSDs last changed")

    def _proved(self, group: Any) -> bool:
        """Reports lag by seconds: a group still reads as clean after its OSD has stopped, or restarted."""
        return _clean(group["state"]) and all(
            osd in self.up_from and self.up_from[osd] <= int(group["reported_epoch"])
            for osd in group["acting"]
        )


def _clean(state: str) -> bool:
    tokens = set(state.split("+"))
    return tokens >= NEEDED and not tokens & UNSOUND
