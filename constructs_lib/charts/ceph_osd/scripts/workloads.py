"""The chart's DaemonSets, pods and Jobs, as the post-apply Job sees them."""

import os
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from constructs_lib.charts.ceph_osd.scripts.waiting import NotYet
from constructs_lib.k8s.scripts.kube import ApiError, call, namespaced
from constructs_lib.k8s.scripts.program import Settings, Stop, say


@dataclass(frozen=True)
class Pod:
    name: str
    daemon_set: str
    node: str
    ready: bool
    stopping: bool
    outdated: bool
    abandoned: bool
    """Its DaemonSet is no longer in the site."""

    @property
    def place(self) -> str:
        """What a pod and its replacement have in common."""
        return f"{self.daemon_set}/{self.node}"


class Workloads:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        own = call("GET", namespaced(f"pods/{os.environ['POD_NAME']}"))["metadata"]
        self.namespace: str = own["namespace"]
        self.job = _owner(own)
        self.rollout: str = own["annotations"][settings["rollout_key"]]

    def revisions(self) -> dict[str, str]:
        """What each DaemonSet's pods should be, once all of this Job's synthesis is applied."""
        found = {
            item["metadata"]["name"]: self._revision(item["spec"]["template"]["metadata"])
            for item in _list("daemonsets", "apis/apps/v1", self.settings["osds"])
            if item["metadata"].get("annotations", {}).get(self.settings["rollout_key"]) == self.rollout
            # Until its controller has seen the new template, a deleted pod could come back as it was.
            and item["status"].get("observedGeneration") == item["metadata"]["generation"]
        }
        expected = int(self.rollout.partition("/")[2])
        if len(found) != expected:
            raise NotYet(f"{len(found)} of the {expected} DaemonSets that came with this Job are applied")
        return found

    def pods(self) -> dict[str, Pod]:
        revisions = self.revisions()
        pods = [self._pod(item, revisions) for item in _list("pods", "api/v1", self.settings["osds"])]
        return {pod.name: pod for pod in pods}

    def delete(self, pod: Pod) -> None:
        _delete(namespaced(f"pods/{pod.name}"))

    def retire_earlier_jobs(self) -> None:
        """With its Job gone, an earlier synthesis restarts the OSDs when it is applied again."""
        jobs = {job["metadata"]["name"]: job for job in _list("jobs", "apis/batch/v1", self.settings["jobs"])}
        if self.job not in jobs:
            raise Stop("a later Job has taken over")
        created = jobs.pop(self.job)["metadata"]["creationTimestamp"]
        for name, job in jobs.items():
            if job["metadata"]["creationTimestamp"] < created or job["status"].get("succeeded"):
                say(f"deleting the earlier Job {name}")
                _delete(namespaced(f"jobs/{name}?propagationPolicy=Background", "apis/batch/v1"))

    def _pod(self, item: Any, revisions: dict[str, str]) -> Pod:
        metadata, owner = item["metadata"], _owner(item["metadata"])
        conditions = {each["type"]: each["status"] for each in item["status"].get("conditions", [])}
        return Pod(
            name=metadata["name"],
            daemon_set=owner,
            node=item["spec"].get("nodeName", ""),
            ready=conditions.get("Ready") == "True",
            stopping="deletionTimestamp" in metadata,
            outdated=owner in revisions and self._revision(metadata) != revisions[owner],
            abandoned=owner not in revisions,
        )

    def _revision(self, metadata: Any) -> str:
        return str(metadata.get("annotations", {}).get(self.settings["revision_key"]))


def _owner(metadata: Any) -> str:
    return str(next((owner["name"] for owner in metadata.get("ownerReferences", [])), "(none)"))


def _list(resource: str, api: str, selector: str) -> Any:
    return call("GET", namespaced(f"{resource}?labelSelector={quote(selector)}", api))["items"]


def _delete(path: str) -> None:
    try:
        call("DELETE", path)
    except ApiError as error:
        if error.status != 404:
            raise
