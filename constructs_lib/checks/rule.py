"""What a rule is, and what it finds."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from constructs_lib.k8s.types import Manifest
from constructs_lib.model.objects import Model
from constructs_lib.model.ref import Ref
from constructs_lib.spec.errors import Severity

IGNORE = "cdk8s-openstack.io/ignore"
"""The annotation that lists the rules to silence on an object."""


class Fault(NamedTuple):
    ref: Ref
    message: str
    severity: Severity | None = None
    """Where it differs from the rule's."""


class Rule(NamedTuple):
    id: str
    severity: Severity
    remedy: str
    find: Callable[[Model], Iterable[Fault]]


def rule(
    id: str, remedy: str, severity: Severity = "error"
) -> Callable[[Callable[[Model], Iterable[Fault]]], Rule]:
    return lambda find: Rule(id, severity, remedy, find)


def silenced(manifest: Manifest) -> list[str]:
    return manifest["metadata"].get("annotations", {}).get(IGNORE, "").replace(",", " ").split()


def in_each(holders: list[list[Ref]], message: str) -> Iterator[Fault]:
    """The same fault in every object that holds a setting."""
    return (Fault(ref, message) for batch in holders for ref in batch)


def some(names: Iterable[object], shown: int = 3) -> str:
    """The first few names, and how many more there are."""
    listed = list(map(str, names))
    more = len(listed) - shown
    return ", ".join(listed[:shown]) + (f" and {more} more" if more > 0 else "")


def printable(text: str) -> str:
    """What comes from a manifest may hold a line break, or an escape for the terminal."""
    return text if text.isprintable() else ascii(text)[1:-1]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
