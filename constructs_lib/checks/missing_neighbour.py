"""A pod that waits for another on its own node stays in `Init` wherever that other does not run."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule, some
from constructs_lib.model.objects import Model
from constructs_lib.model.waits import Wait


@rule("missing-neighbour", "Give these nodes the labels of both, or tolerate their taints in both.")
def check(model: Model) -> Iterator[Fault]:
    if (nodes := model.nodes) is None:
        return
    served: dict[Wait, set[str]] = {}
    for ref, workload in model.workloads.items():
        for wait in workload.waits:
            if wait.same_node and (providers := model.providers(wait)):
                if wait not in served:
                    served[wait] = {
                        node.name for each in providers for node in nodes.accepting(each.placement)
                    }
                if alone := [
                    n.name for n in nodes.accepting(workload.placement) if n.name not in served[wait]
                ]:
                    yield Fault(ref, f"waits for a {wait} on its own node, but none runs on {some(alone)}")
