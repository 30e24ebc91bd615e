"""Pods that wait for each other all stay in `Init`."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule, silenced
from constructs_lib.model.objects import Model
from constructs_lib.model.startup import cycles
from constructs_lib.model.workload import Workload


@rule("startup-cycle", "Drop one of the waits: a pod should wait only for what it cannot start without.")
def check(model: Model) -> Iterator[Fault]:
    for cycle in cycles(model):
        members = [step for step in cycle if isinstance(step, Workload)]
        path = [
            f"{step.kind} {step.name}"
            for step in (*cycle, cycle[0])
            if isinstance(step, Workload) or step.kind in ("Service", "Secret")
        ]
        # The cycle is one fault, so the annotation may be on any of its members.
        named = next((each for each in members if "startup-cycle" in silenced(each.manifest)), members[0])
        yield Fault(named.ref, f"waits for itself: {' -> '.join(path)}")
