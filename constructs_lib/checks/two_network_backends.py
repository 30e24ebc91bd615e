"""neutron's Open vSwitch agent and ovn-controller each replace the other's flows on a host's `br-int`."""

from collections.abc import Iterator
from itertools import product

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.k8s.names import OVERRIDE
from constructs_lib.model.objects import Model


@rule(
    "two-network-backends",
    "Give neutron `backend: ovn`, or remove the `ovn` chart, or keep them apart.",
    "warning",
)
def check(model: Model) -> Iterator[Fault]:
    # Without the overrides, which would be compared in pairs.
    agents, controllers = (
        [
            each
            for each in model.workloads.values()
            if each.labels.get("component") == component and OVERRIDE not in each.labels
        ]
        for component in ("neutron-ovs-agent", "ovn-controller")
    )
    for agent, controller in product(agents, controllers):
        terms = product(map(set, agent.placement.terms), map(set, controller.placement.terms))
        if any(one <= other or other <= one for one, other in terms):
            yield Fault(controller.ref, f"runs on the nodes of {agent.ref}, and both would program br-int")
