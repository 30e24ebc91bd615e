"""How far an object is from a pattern that gives only some of its fields."""

from collections.abc import Iterator

from constructs_lib.spec.errors import FieldPath, Problem, nearest


def mismatches(actual: object, pattern: object, path: FieldPath = ()) -> Iterator[Problem]:
    """A mapping may have more keys than its pattern, and a list more items, in any order."""
    if isinstance(pattern, dict) and isinstance(actual, dict):
        for key, wanted in pattern.items():
            if key in actual or wanted is None:
                yield from mismatches(actual.get(key), wanted, (*path, key))
            else:
                yield Problem((*path, key), f"is not set{nearest(key, actual)}")
    elif isinstance(pattern, list) and isinstance(actual, list) and pattern and actual:
        for wanted in pattern:
            tries = (list(mismatches(item, wanted, (*path, index))) for index, item in enumerate(actual))
            yield from min(tries, key=len)
    elif actual != pattern or isinstance(actual, bool) != isinstance(pattern, bool):
        yield Problem(path, f"is {actual!r}, not {pattern!r}")
