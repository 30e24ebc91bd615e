"""A misspelt id silences nothing."""

from collections.abc import Iterator

from constructs_lib.checks.rule import IGNORE, Fault, rule, silenced
from constructs_lib.model.objects import Model
from constructs_lib.spec.errors import nearest


@rule("unknown-rule", "Use an id as `oscdk check` prints it.", "warning")
def check(model: Model) -> Iterator[Fault]:
    from constructs_lib.checks import RULES

    ids = [each.id for each in RULES]
    for ref, manifest in model.objects.items():
        for name in silenced(manifest):
            if name not in ids:
                yield Fault(ref, f"{IGNORE} names `{name}`, which is no rule{nearest(name, ids)}")
