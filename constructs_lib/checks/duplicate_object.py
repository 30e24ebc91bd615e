"""Of two objects with one name, the cluster keeps whichever is applied last."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model


@rule("duplicate-object", "Rename one of them, or remove it.")
def check(model: Model) -> Iterator[Fault]:
    for ref in model.repeated:
        yield Fault(ref, "is defined more than once, and the last one applied would win")
