"""Waiting with kubernetes-entrypoint: its variables, and the rights that it needs for them."""

from collections.abc import Sequence

from constructs_lib.k8s.parts import Field, JobWait, Part, PodWait, Process, ServiceWait, Wait, as_json
from constructs_lib.k8s.rbac import allow
from constructs_lib.k8s.types import Rule


def waiting(waits: Sequence[Wait], namespace: str, image: str) -> Part:
    """The init container that holds a pod back until all of `waits` are met."""
    if not waits:
        return Part()
    services = sorted({each.name for each in waits if isinstance(each, ServiceWait)})
    jobs, pods = (
        {tuple(each.labels.items()): each.labels for each in waits if isinstance(each, kind)}
        for kind in (JobWait, PodWait)
    )
    env: dict[str, str | Field] = {
        "POD_NAME": Field("metadata.name"),
        "NAMESPACE": Field("metadata.namespace"),
        "COMMAND": "echo done",
    }
    rules: list[Rule] = []
    if services:
        env["DEPENDENCY_SERVICE"] = ",".join(f"{namespace}:{name}" for name in services)
        rules += allow(["list"], "endpointslices") + allow(["get"], "endpoints", names=services)
    if jobs:
        env["DEPENDENCY_JOBS_JSON"] = as_json(
            [{"labels": each, "namespace": namespace} for each in jobs.values()]
        )
        rules += allow(["list"], "jobs")
    if pods:
        wanted = [{"labels": each, "namespace": namespace, "requireSameNode": True} for each in pods.values()]
        env["DEPENDENCY_POD_JSON"] = as_json(wanted)
        rules += allow(["get", "list"], "pods")
    return Part(
        rules=rules, init=[Process(name="init", image=image, command=["kubernetes-entrypoint"], env=env)]
    )
