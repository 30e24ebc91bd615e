"""Once a finished Job is deleted, no pod that waits for it can start again."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model


@rule("expiring-job", "Remove `ttlSecondsAfterFinished`.", "warning")
def check(model: Model) -> Iterator[Fault]:
    waiters = {
        wait: ref for ref, each in model.workloads.items() for wait in each.waits if wait.kind == "Job"
    }
    for job, waiter in {job: ref for wait, ref in waiters.items() for job in model.providers(wait)}.items():
        if "ttlSecondsAfterFinished" in job.manifest["spec"]:
            yield Fault(
                job.ref, f"is deleted after it finishes, and from then on {waiter} cannot start a pod"
            )
