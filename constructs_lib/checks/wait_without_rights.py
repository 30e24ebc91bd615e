"""kubernetes-entrypoint takes a refusal from the API server for "not yet", and waits for ever."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model
from constructs_lib.model.rights import Request
from constructs_lib.model.waits import Wait
from constructs_lib.model.workload import Workload


def _calls(wait: Wait, home: str) -> list[list[Request]]:
    """The calls that it makes. One of each inner list must be allowed."""
    namespace = wait.namespace
    pods = [[Request("get", "", "pods", home)], [Request("list", "", "pods", namespace)]]
    match wait.kind:
        case "Service":
            slices = Request("list", "discovery.k8s.io", "endpointslices", namespace)
            return [[slices, Request("get", "", "endpoints", namespace, wait.name)]]
        case "Job":
            return [[Request("get" if wait.name else "list", "batch", "jobs", namespace, wait.name)]]
        case "DaemonSet":
            return [[Request("get", "apps", "daemonsets", namespace, wait.name)], *pods]
    return pods


def _lacks(workload: Workload, waits: tuple[Wait, ...]) -> list[str]:
    return [
        f"waits for {wait}, but its service account `{workload.account.name}` may not {choices[0]}"
        for wait in waits
        for choices in _calls(wait, workload.namespace)
        if all(workload.may(request) is False for request in choices)
    ]


@rule(
    "wait-without-rights",
    "Grant the right to the pod's service account and mount its token, or drop the wait.",
)
def check(model: Model) -> Iterator[Fault]:
    known: dict[object, list[str]] = {}
    for ref, workload in model.workloads.items():
        waits = tuple(wait for wait in workload.waits if wait.kind != "Secret")
        if waits and not workload.has_token:
            yield Fault(ref, f"waits for {waits[0]}, but has no service account token to ask with")
        # An account from outside the manifests may have its rights there too.
        elif workload.account in model.objects or workload.account.name == "default":
            if (key := (workload.account, waits)) not in known:
                known[key] = _lacks(workload, waits)
            yield from (Fault(ref, message) for message in known[key])
