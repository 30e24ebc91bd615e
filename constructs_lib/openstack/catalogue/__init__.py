"""The options that each OpenStack service reads, as its own ``oslo-config-generator`` lists them.

``tools/catalogue.py`` writes the data: a file per service with a line per section, so that a look-up
parses only the sections that it needs.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent


class Option(NamedTuple):
    section: str
    name: str
    kind: str = "string"
    """string, integer, float, boolean, list, multi (a line per value) or dict."""
    secret: bool = False
    choices: tuple[str, ...] | list[str] = ()
    minimum: float | None = None
    maximum: float | None = None
    deprecated: bool = False
    """The service means to remove it."""


class Section(NamedTuple):
    options: dict[str, Option]
    """By the name to write. An option found under an old name carries its new section and name."""
    complete: bool
    """False where a driver may add options that the catalogue cannot list."""


@cache
def _lines(service: str) -> dict[str, str]:
    if service not in services():
        return {}
    text = (FOLDER / f"{service}.tsv").read_text(encoding="utf-8")
    return dict(line.split("\t") for line in text.splitlines())


@cache
def services() -> frozenset[str]:
    return frozenset(path.stem for path in FOLDER.glob("*.tsv"))


def sections(service: str) -> list[str]:
    """The sections with a fixed name. A user names the others, such as cinder's backends."""
    return [name for name in _lines(service) if name != "*"]


@cache
def section_of(service: str, name: str) -> Section | None:
    """A section's options. The name ``*`` gives those of the sections that a user names."""
    # oslo.config folds the case of every section but DEFAULT.
    name = name if name == "DEFAULT" else name.lower()
    line = _lines(service).get(name)
    if line is None:
        return None
    complete, entries = json.loads(line)
    options = {key: Option(**{"section": name, "name": key, **fields}) for key, fields in entries.items()}
    return Section(options, complete)


def lookup(service: str, section: str, name: str) -> Option | None:
    """The option that ``service`` reads from ``[section] name``, or None if the catalogue has none.

    An old name gives the option that replaced it. A section that is not in the catalogue is taken for one
    that the user named: a backend of cinder, or a store of glance.
    """
    found = section_of(service, section) or section_of(service, "*")
    return found.options.get(name) if found else None
