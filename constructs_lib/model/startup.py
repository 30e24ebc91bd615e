"""The order in which workloads can start, and the cycles that stop some from ever starting."""

from collections import defaultdict
from collections.abc import Iterator

from constructs_lib.model.objects import Model
from constructs_lib.model.ref import Ref
from constructs_lib.model.waits import Wait
from constructs_lib.model.workload import Workload

Step = Workload | Wait


def _needs(model: Model, step: Step) -> list[Workload] | list[Wait]:
    if isinstance(step, Workload):
        return step.waits
    service = model.objects.get(Ref("Service", step.namespace, step.name)) if step.kind == "Service" else None
    if service and service.get("spec", {}).get("publishNotReadyAddresses"):
        return []  # A pod is its endpoint from the moment that it has an address.
    return model.providers(step)


def _stuck(model: Model) -> dict[Step, int]:
    """The steps that never end, supposing that all which lies outside the manifests does."""
    waits = {wait: None for workload in model.workloads.values() for wait in workload.waits}
    followers: dict[Step, list[Step]] = defaultdict(list)
    lacking: dict[Step, int] = {}
    steps: list[Step] = [*model.workloads.values(), *waits]
    for step in steps:
        needs = _needs(model, step)
        takes_all = isinstance(step, Workload) or step.kind == "Job"
        lacking[step] = len(needs) if takes_all else min(1, len(needs))
        for need in needs:
            followers[need].append(step)
    done = [step for step, count in lacking.items() if count == 0]
    for step in done:
        for follower in followers[step]:
            lacking[follower] -= 1
            if lacking[follower] == 0:
                done.append(follower)
    return {step: count for step, count in lacking.items() if count > 0}


def cycles(model: Model) -> Iterator[list[Step]]:
    """Each cycle starts at a workload, and goes on by turns with what it waits for and who provides that."""
    stuck = _stuck(model)
    seen: set[Step] = set()
    for step in stuck:
        path: list[Step] = []
        while step not in seen:
            seen.add(step)
            path.append(step)
            step = next(need for need in _needs(model, step) if need in stuck)
        if step in path:
            cycle = path[path.index(step) :]
            yield cycle if isinstance(step, Workload) else [*cycle[1:], step]
