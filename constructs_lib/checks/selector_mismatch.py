"""The API server refuses a workload that does not select its own pods."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.k8s.labels import requirements
from constructs_lib.model.objects import Model


@rule("selector-mismatch", "Give the pods the label. The selector of a workload that exists cannot change.")
def check(model: Model) -> Iterator[Fault]:
    for ref, workload in model.workloads.items():
        for each in requirements(workload.manifest["spec"].get("selector", {})):
            if not each.holds(workload.labels):
                yield Fault(ref, f"selects {each}, which its own pods do not match")
