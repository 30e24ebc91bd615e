"""Wait until a chart's workloads are of this version, and all their pods are new and ready."""

import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from constructs_lib.k8s.scripts.kube import call, namespaced
from constructs_lib.k8s.scripts.program import Settings, run, say

COUNTS = {
    "deployments": ("replicas", "updatedReplicas", "readyReplicas"),
    "statefulsets": ("replicas", "updatedReplicas", "readyReplicas"),
    "daemonsets": ("updatedNumberScheduled", "numberReady"),
}


def is_done(resource: str, workload: Any, version: dict[str, str]) -> bool:
    metadata, spec, status = workload["metadata"], workload["spec"], workload["status"]
    if spec.get("updateStrategy", {}).get("type") == "OnDelete":
        return True
    wanted = spec.get("replicas", status.get("desiredNumberScheduled"))
    return (
        # This Job may start before the apply has reached the workload.
        version.items() <= metadata["labels"].items()
        and status.get("observedGeneration") == metadata["generation"]
        and all(status.get(count, 0) == wanted for count in COUNTS[resource])
    )


def unfinished(settings: Settings) -> Iterator[str]:
    query = urlencode({"labelSelector": settings["selector"]})
    for resource in COUNTS:
        for each in call("GET", f"{namespaced(resource, 'apis/apps/v1')}?{query}")["items"]:
            if not is_done(resource, each, settings["version"]):
                yield f"{resource}/{each['metadata']['name']}"
    # A workload does not count the pods that are still finishing their work.
    for each in call("GET", f"{namespaced('pods')}?{query}")["items"]:
        if "deletionTimestamp" in each["metadata"]:
            yield f"pods/{each['metadata']['name']} to stop"


def main(settings: Settings) -> None:
    told = None
    while waiting := list(unfinished(settings)):
        if waiting != told:
            say(f"waiting for {', '.join(told := waiting)}")
        time.sleep(5)


if __name__ == "__main__":
    run(main)
