"""A required anti-affinity allows one pod for each value of its label. The rest stay `Pending`."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, counted, rule, some
from constructs_lib.k8s.affinity import REQUIRED
from constructs_lib.k8s.labels import selects
from constructs_lib.model.objects import Model


@rule("too-few-domains", "Add nodes in another domain, lower `replicas`, or make the term preferred.")
def check(model: Model) -> Iterator[Fault]:
    if model.nodes is None:
        return
    for ref, workload in model.workloads.items():
        for term in workload.pod.get("affinity", {}).get("podAntiAffinity", {}).get(REQUIRED, ()):
            here = ref.namespace in (term.get("namespaces") or [ref.namespace])
            if here and "labelSelector" in term and selects(term["labelSelector"], workload.labels):
                key, replicas = term["topologyKey"], workload.replicas or 0
                values = {node.labels.get(key) for node in model.nodes.accepting(workload.placement)}
                # A node without the label is in no domain, and takes any number of pods.
                if None not in values and 0 < len(values) < replicas:
                    yield Fault(
                        ref,
                        f"has {replicas} replicas that must differ in {key}, but the nodes that accept it "
                        f"have {counted(len(values), 'value')}: {some(sorted(map(str, values)))}",
                    )
