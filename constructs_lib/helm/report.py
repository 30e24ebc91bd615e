"""What became of each key that the user gave."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from constructs_lib.helm.table import HINTS, LEFT_IN_PLACE, RULES
from constructs_lib.helm.values import Key, Values, Verdict
from constructs_lib.spec.errors import FieldPath, Problem

_AS_UPSTREAM = Verdict("not needed", "it is OpenStack-Helm's default, and the chart has its own")
_STAYS = Verdict("not needed", "the server stays as it is, under Helm")


def _fates(values: Values) -> Iterator[tuple[Key, FieldPath, Verdict]]:
    """Each given scalar with its verdict, and the part of its path that this is about."""

    def walk(key: Key, given: Any, changed: bool) -> Iterator[tuple[Key, FieldPath, Verdict]]:
        changed = changed and key.changed
        steps: Any = (
            range(len(given)) if isinstance(given, list) else given if isinstance(given, dict) else ()
        )
        for step in steps:
            yield from walk(key.child(step), given[step], changed)
        if key.path and not steps:
            yield key, *_verdict(key, changed)

    return walk(values.root, values.given, True)


def _verdict(key: Key, changed: bool) -> tuple[FieldPath, Verdict]:
    values, path = key.values, key.path
    above = [path[:length] for length in range(len(path), 0, -1)]
    for each in above:
        if each in values.refused:
            return each, Verdict("not supported", values.refused[each])
    for each in above:
        if found := values.verdicts.get(each):
            return (each, found) if changed or found.kind == "carried" else ((), _AS_UPSTREAM)
    if not changed:
        return (), _AS_UPSTREAM
    if values.chart in LEFT_IN_PLACE:
        return (), _STAYS
    dotted = ".".join(map(str, path)) + "."
    for rules, verdict in ((HINTS, Verdict("not supported")), (RULES, Verdict("not needed"))):
        for pattern, reason in rules.items():
            if match := re.match(rf"(?:{pattern})\.", dotted):
                return path[: match[0].count(".")], verdict._replace(reason=reason)
    return path, Verdict("not supported", "no setting here does this")


def findings(values: Values) -> Iterator[tuple[str, Problem]]:
    """One for each group of keys that were left out for one reason."""
    groups: dict[tuple[FieldPath, Verdict], list[Key]] = {}
    for key, about, verdict in _fates(values):
        if verdict.kind != "carried":
            groups.setdefault((about, verdict), []).append(key)
    for (_, verdict), keys in groups.items():
        steps = map(set, zip(*(each.path for each in keys), strict=False))
        shared = tuple(step.pop() for step in takewhile(lambda step: len(step) == 1, steps))
        count = f" ({len(keys)} keys)" if len(keys) > 1 else ""
        yield verdict.kind, keys[0]._replace(path=shared).problem(verdict.reason + count)
    # A default that had to go is in no file, and must not go unseen.
    reported = {about[:length] for about, _ in groups for length in range(len(about) + 1)}
    for path, reason in values.refused.items():
        if path not in reported:
            yield "note", Key(values, path, None, None).problem(f"is left out: {reason}")
