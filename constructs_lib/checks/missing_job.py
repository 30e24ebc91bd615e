"""A pod that waits for a Job which never comes stays in `Init` for ever."""

from collections.abc import Iterator
from functools import cache

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model
from constructs_lib.spec.errors import nearest


@rule("missing-job", "Add the Job or drop the wait. If another chart holds it, check them together.")
def check(model: Model) -> Iterator[Fault]:
    namespaces = {ref.namespace for ref in model.workloads}
    jobs = [ref.name for ref in model.workloads if ref.kind == "Job"]
    hint = cache(lambda name: nearest(name, jobs))
    for ref, workload in model.workloads.items():
        for wait in workload.waits:
            if wait.kind == "Job" and wait.namespace in namespaces and not model.providers(wait):
                yield Fault(ref, f"waits for {wait}, which nothing creates{hint(wait.name)}")
