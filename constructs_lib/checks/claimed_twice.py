"""Two Jobs that own one account reset each other's password. Two Services cannot share a node port."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model
from constructs_lib.model.ref import Ref


def _claims(model: Model) -> Iterator[tuple[str, Ref, object]]:
    """What is claimed, by whom, and on which terms. Those with the same terms can share it."""
    for ref, job in model.workloads.items():
        if ref.kind == "Job" and {"user", "origin"} <= (settings := job.settings).keys():
            server = settings.get("host") or settings.get("url") or f"the domain {settings.get('domain')}"
            place = f"{server} from {ref.namespace}"
            yield f"the user `{settings['user']}` on {place}", ref, settings["origin"]
            for name in settings.get("databases", ()):
                yield f"the database `{name}` on {place}", ref, job.name
    for ref, service in model.objects.items():
        for port in service.get("spec", {}).get("ports", ()) if ref.kind == "Service" else ():
            if number := port.get("nodePort"):
                yield f"the node port {number}", ref, ref


@rule("claimed-twice", "Give each a user, database or node port of its own.")
def check(model: Model) -> Iterator[Fault]:
    first: dict[str, tuple[Ref, object]] = {}
    for what, ref, terms in _claims(model):
        owner, earlier = first.setdefault(what, (ref, terms))
        if earlier != terms:
            yield Fault(ref, f"takes {what}, and so does {owner}")
