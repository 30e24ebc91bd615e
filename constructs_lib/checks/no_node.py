"""A pod that no node accepts stays `Pending`, and a DaemonSet that suits no node runs nothing."""

from collections import defaultdict
from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule, some
from constructs_lib.model.objects import Model
from constructs_lib.model.placement import Nodes, Placement


def _why(placement: Placement, nodes: Nodes) -> str:
    refused: dict[str, list[str]] = defaultdict(list)
    # Once the labels suit some nodes, the reasons of the others are noise.
    for node in nodes.selected_by(placement) or nodes.all:
        refused[placement.refusal(node)].append(node.name)
    return "; ".join(f"on {some(names, 2)} {reason}" for reason, names in refused.items())


@rule("no-node", "Label a node for it, tolerate the taint, or ask for less.")
def check(model: Model) -> Iterator[Fault]:
    if (nodes := model.nodes) is None:
        return
    homeless = {each: not nodes.any_accepts(each.placement) for each in model.workloads.values()}
    running = {(each.chart, each.component) for each, lost in homeless.items() if not lost}
    for workload in (each for each, lost in homeless.items() if lost and each.replicas != 0):
        hosts = workload.placement.hosts
        if hosts and hosts.isdisjoint(nodes.hosts):
            continue  # unknown-host says it better.
        # Of one agent's DaemonSets, the default or an override may well be left with no node.
        spare = workload.kind == "DaemonSet" and (workload.chart, workload.component) in running
        spare = spare and not nodes.selected_by(workload.placement)
        message = f"no node accepts it: {_why(workload.placement, nodes)}"
        yield Fault(workload.ref, message, "warning" if spare else "error")
