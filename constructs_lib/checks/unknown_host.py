"""Settings for a host that does not exist reach nothing, and the host that was meant gets the defaults."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model
from constructs_lib.model.ref import Ref
from constructs_lib.spec.errors import nearest


@rule("unknown-host", "Name the host as its label kubernetes.io/hostname does.")
def check(model: Model) -> Iterator[Fault]:
    if model.nodes is None:
        return
    users: dict[str, list[Ref]] = {}
    for ref, workload in model.workloads.items():
        for host in sorted((workload.placement.hosts or set()) - model.nodes.hosts):
            users.setdefault(host, []).append(ref)
    short = {host.partition(".")[0]: host for host in sorted(model.nodes.hosts)}
    for number, (host, refs) in enumerate(users.items()):
        if (same := short.get(host.partition(".")[0])) is not None:
            hint = f"; did you mean `{same}`?"
        else:  # A search reads every name, and past a few misses the list of nodes is the wrong one.
            hint = nearest(host, sorted(model.nodes.hosts)) if number < 5 else ""
        yield from (
            Fault(ref, f"names the host `{host}`, which is not among the nodes{hint}") for ref in refs
        )
