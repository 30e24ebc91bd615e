"""A dict whose `KeyError` helps the writer of a test."""

from collections.abc import Mapping
from typing import TypeVar

from constructs_lib.spec.errors import nearest

T = TypeVar("T")


class NotFound(KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


def not_found(what: str, name: str, names: list[str]) -> NotFound:
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return NotFound(f"no {what} is named `{name}`{nearest(name, names) or '.'} There are: {listed or 'none'}")


class ByName(dict[str, T]):
    def __init__(self, what: str, items: Mapping[str, T]) -> None:
        super().__init__(items)
        self._what = what

    def __missing__(self, name: str) -> T:
        raise not_found(self._what, name, sorted(self))
