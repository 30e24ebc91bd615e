"""The base class of everything that a user configures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self, dataclass_transform

import msgspec

from constructs_lib.spec.errors import Problem


class KeywordOnly(msgspec.StructMeta):
    """msgspec does not inherit `kw_only`, so this sets it for every subclass."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any], /, **options: Any) -> Any:
        return super().__new__(cls, name, bases, body, kw_only=True, **options)


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(msgspec.field,))
class Spec(msgspec.Struct, metaclass=KeywordOnly, frozen=True, forbid_unknown_fields=True):
    """Frozen settings. The text under each field is its reference documentation."""

    def problems(self) -> Iterator[Problem]:
        """Fields that contradict each other. The reader asks once each is valid by itself."""
        return iter(())

    def relative_to(self, folder: Path) -> Self:
        """A chart's spec as a site file in `folder` means it: the local files that it names are there."""
        return self


def text(pattern: str, description: str, max_length: int | None = None) -> msgspec.Meta:
    """The bounds of a string: the pattern of all of it, and what an error calls it."""
    # msgspec would compile a `pattern` on import, and most are never used.
    return msgspec.Meta(extra={"pattern": pattern}, description=description, max_length=max_length)


def repeats(names: list[str], field: str, what: str) -> Iterator[Problem]:
    """A problem for each item of the list `field` that has the name of an earlier one."""
    first: dict[str, int] = {}
    for index, name in enumerate(names):
        if first.setdefault(name, index) != index:
            yield Problem((field, index), f"the {what} `{name}` is already used by {field}[{first[name]}]")
