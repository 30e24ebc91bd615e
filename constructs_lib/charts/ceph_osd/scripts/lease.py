"""The Lease that lets one Job work at a time, and that carries an unfinished step to the next."""

import json
import os
from typing import Any

from constructs_lib.charts.ceph_osd.scripts.waiting import NotYet
from constructs_lib.k8s.scripts.kube import ApiError, call, find, namespaced
from constructs_lib.k8s.scripts.program import Stop

STEP = "cdk8s-openstack.io/step"
CONFLICT = 409


class Lease:
    """Held until it is released or its pod ends. It never expires, so a slow holder is not overtaken."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.holder = os.environ["POD_NAME"]
        self.leases = namespaced("leases", "apis/coordination.k8s.io/v1")
        self.path = f"{self.leases}/{name}"

    def acquire(self) -> Any:
        """Take the Lease, and return the step that its last holder left unfinished, if any."""
        lease = find(self.path)
        spec = {"holderIdentity": self.holder}
        try:
            if lease is None:
                call("POST", self.leases, {"metadata": {"name": self.name}, "spec": spec})
                return None
            holder = lease["spec"].get("holderIdentity")
            if holder and holder != self.holder and _alive(holder):
                raise NotYet(f"pod {holder} is restarting OSDs")
            call("PUT", self.path, {**lease, "spec": spec})
        except ApiError as error:
            if error.status != CONFLICT:
                raise
            raise NotYet("another Job took the Lease first") from None
        return json.loads(lease["metadata"].get("annotations", {}).get(STEP, "null"))

    def record(self, step: object) -> None:
        """Save a step. It fails if the Lease was lost, so it comes before every change."""
        lease = self._held()
        lease["metadata"].setdefault("annotations", {})[STEP] = json.dumps(step)
        call("PUT", self.path, lease)

    def release(self) -> None:
        call("PUT", self.path, {**self._held(), "spec": {}})

    def _held(self) -> Any:
        lease = call("GET", self.path)
        if lease["spec"].get("holderIdentity") != self.holder:
            raise Stop(f"this pod no longer holds the Lease {self.name}")
        return lease


def _alive(pod_name: str) -> bool:
    pod = find(namespaced(f"pods/{pod_name}"))
    return pod is not None and pod["status"]["phase"] not in ("Succeeded", "Failed")
