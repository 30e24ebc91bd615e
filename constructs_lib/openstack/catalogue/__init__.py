"""The options that each OpenStack service reads, as its own `oslo-config-generator` lists them.

`tools/catalogue.py` writes the data: a file per service with a line per section, so that a look-up
parses only the sections that it needs.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from constructs_lib.spec.errors import closest

FOLDER = Path(__file__).parent

USER_NAMED = "*"
"""Stands for the sections that a user names: cinder's backends, glance's stores, an `auth_section`."""

TYPO = 0.85
"""How alike two names must be where nothing else tells a mistake from a driver's own name."""


class Option(msgspec.Struct, frozen=True):
    kind: str = "string"
    """string, integer, float, boolean, list, multi (a line per value) or dict."""
    secret: bool = False
    choices: Sequence[str] = ()
    minimum: int | float | None = None
    maximum: int | float | None = None
    deprecated: bool = False
    """The service means to remove it."""


class Section(NamedTuple):
    options: dict[str, Option]
    renamed: dict[str, Sequence[str]]
    """Old names that still work, each with its new section (empty for this one) and name."""


_LINE = msgspec.json.Decoder(tuple[list[str], dict[str, Option], dict[str, Sequence[str]]])


@cache
def services() -> frozenset[str]:
    return frozenset(path.stem for path in FOLDER.iterdir() if path.suffix == ".tsv")


@cache
def _lines(service: str) -> dict[str, str]:
    if service not in services():
        return {}
    text = (FOLDER / f"{service}.tsv").read_text(encoding="utf-8")
    return dict(line.split("\t") for line in text.splitlines())


def sections(service: str) -> list[str]:
    """The sections that have a fixed name."""
    return [name for name in _lines(service) if not name.startswith(USER_NAMED)]


@cache
def section_of(service: str, name: str) -> Section | None:
    """The options of a section with a fixed name, or of `USER_NAMED`."""
    # oslo.config folds the case of every section but DEFAULT.
    line = _lines(service).get(name if name == "DEFAULT" else name.lower())
    if line is None:
        return None
    includes, options, renamed = _LINE.decode(line)
    section = Section({}, {})
    for included in filter(None, (section_of(service, other) for other in includes)):
        section.options.update(included.options)
        section.renamed.update(included.renamed)
    section.options.update(options)
    section.renamed.update(renamed)
    return section


@cache
def lookup(service: str, section: str, name: str) -> Option | None:
    """The option that `service` reads from `[section] name`, or None if the catalogue has none.

    An old name gives the option that replaced it.
    """
    found = section_of(service, section) or section_of(service, USER_NAMED)
    if found is None:
        return None
    if name not in found.options and name in found.renamed:
        new_section, new_name = found.renamed[name]
        return lookup(service, new_section or section, new_name)
    return found.options.get(name)


@cache
def meant(service: str, section: str, name: str, likeness: float = TYPO) -> str | None:
    """The option of which `name` may be a misspelling."""
    found = section_of(service, section) or section_of(service, USER_NAMED)
    return closest(name, found.options, likeness) if found else None
