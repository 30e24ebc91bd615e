"""A model of Ceph and Kubernetes with a clock, for races that real ones show only by chance."""

import copy
import itertools
import json
from dataclasses import dataclass, field

from constructs_lib.charts.ceph_osd.scripts.ceph import Failed
from constructs_lib.charts.ceph_osd.scripts.workloads import Pod

STOP_TAKES, START_TAKES, REPORT_LAG = 3, 4, 6
RACKS = {"r1": {"node1": [0, 1]}, "r2": {"node10": [2, 3]}, "r3": {"node11": [4, 5]}}


class Killed(BaseException):
    """The Job's process is gone: it runs no clean-up."""


@dataclass
class Osd:
    id: int
    pod: str
    revision: str = "old"
    booted_in: str = ""
    up: bool = True
    up_from: int = 1
    ready: bool = True
    stopping: bool = False
    is_in: bool = True
    state: set = field(default_factory=set)


class World:
    """Stands in for the Job's `Ceph`, `Workloads`, `Lease` and `time`."""

    namespace = "ceph"

    def __init__(self, racks=RACKS, groups=None):
        self.settings = {"pod_prefix": "ceph-osd-"}
        self.racks = racks
        ids = [osd for hosts in racks.values() for osds in hosts.values() for osd in osds]
        self.osds = {osd: Osd(osd, f"ceph-osd-{osd}", booted_in=f"ceph-osd-{osd}") for osd in ids}
        self.groups = groups or [[0, 2, 4], [1, 3, 5]]
        self.wanted, self.broken = "new", lambda osd: False
        self.flags, self.extra_state, self.mgr = [], "", True
        self.now, self.epoch, self.step = 0, 1, None
        self.deleted, self.calls, self.kill_at = [], 0, None
        self.fewest_copies = 3
        self._events = []
        self._reports = [self._report()]

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        for _ in range(seconds):
            self.now += 1
            for _, action in [event for event in self._events if event[0] == self.now]:
                action()
            self._reports = [*self._reports[-REPORT_LAG:], self._report()]

    def later(self, seconds, action):
        self._events.append((self.now + seconds, action))

    def fail(self, osd_id):
        osd = self.osds[osd_id]
        osd.up = osd.ready = False
        self.epoch += 1
        self.fewest_copies = min(self.fewest_copies, *(len(self._acting(group)) for group in self.groups))

    def _replace(self, osd):
        self.fail(osd.id)
        osd.pod, osd.revision, osd.stopping = f"ceph-osd-{osd.id}-{self.now}", self.wanted, False
        self.later(START_TAKES, lambda: self._boot(osd))

    def _boot(self, osd):
        if not self.broken(osd) and not osd.stopping:
            self.epoch += 1
            osd.up, osd.ready, osd.up_from, osd.booted_in = True, True, self.epoch, osd.pod

    def _acting(self, group):
        return [osd for osd in group if self.osds[osd].up]

    def _report(self):
        def state(group):
            whole = len(self._acting(group)) == len(group)
            return f"active+clean{self.extra_state}" if whole else "active+undersized+degraded"

        return [
            {"state": state(group), "acting": self._acting(group), "reported_epoch": self.epoch}
            for group in self.groups
        ]

    def _call(self):
        self.calls += 1
        assert self.calls < 10_000, "the Job goes round in circles"
        if self.kill_at is not None and self.calls >= self.kill_at:
            raise Killed

    def record(self, step):
        self._call()
        self.step = copy.deepcopy(step)

    def pods(self):
        self._call()
        return {
            osd.pod: Pod(
                osd.pod, "disk", str(osd.id), osd.ready, osd.stopping, osd.revision != self.wanted, False
            )
            for osd in self.osds.values()
        }

    def delete(self, pod):
        self._call()
        osd = self.osds[int(pod.node)]
        if not osd.stopping:
            self.deleted.append((self.now, osd.id))
            osd.stopping = True
            self.later(STOP_TAKES, lambda: self._replace(osd))

    @property
    def batches(self):
        return [[osd for _, osd in batch] for _, batch in itertools.groupby(self.deleted, lambda e: e[0])]

    @property
    def noout(self):
        return {osd.id for osd in self.osds.values() if "noout" in osd.state}

    def osd_map(self):
        self._call()
        osds = [
            {"osd": o.id, "uuid": "u", "up": o.up, "in": o.is_in, "up_from": o.up_from, "state": [*o.state]}
            for o in self.osds.values()
        ]
        pools = [{"pool": 1, "pool_name": "volumes", "pg_num": len(self.groups)}]
        flags = {"flags_set": self.flags, "crush_node_flags": {}, "device_class_flags": {}}
        return {"osds": osds, "pools": pools, **flags}

    def tell(self, _, command, *words):
        self._call()
        if command == "ok-to-stop":
            if any(len(set(group["acting"]) - set(words)) < 2 for group in self._reports[0]):
                raise Failed(json.dumps({"bad_become_inactive": ["1.0"]}), 16)
            return
        for name in words[1:]:
            state = self.osds[int(name.removeprefix("osd."))].state
            (state.add if command == "set-group" else state.discard)(words[0])

    def ask(self, *command):
        self._call()
        if command == ("osd", "metadata"):
            return [
                {"id": o.id, "pod_name": o.booted_in, "pod_namespace": "ceph"} for o in self.osds.values()
            ]
        if command == ("osd", "tree"):
            return {"nodes": self._tree()}
        if not self.mgr:
            raise Failed("timed out")
        groups = self._reports[0]
        states = [{"name": group["state"], "num": 1} for group in groups]
        return {"pg_ready": True, "pg_stats": groups, "pg_summary": {"num_pg_by_state": states}}

    def _tree(self):
        nodes = [{"id": osd, "name": f"osd.{osd}", "type": "osd"} for osd in self.osds]

        def bucket(kind, name, children):
            nodes.append({"id": -len(nodes), "name": name, "type": kind, "children": children})
            return nodes[-1]["id"]

        top = []
        for rack, hosts in self.racks.items():
            children = [bucket("host", host, osds) for host, osds in hosts.items()]
            top += [bucket("rack", rack, children)] if rack else children
        bucket("root", "default", top)
        return nodes
