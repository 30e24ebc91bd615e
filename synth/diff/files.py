"""What changed in a file of a ConfigMap or Secret, option by option."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from constructs_lib.model import late
from constructs_lib.model.config import sections, service_reading, settings_of
from constructs_lib.openstack import catalogue
from constructs_lib.spec.errors import SpecError
from constructs_lib.spec.scalars import lossless, resolved
from constructs_lib.spec.source import parse
from synth.diff.fields import HIDDEN, change, differences, shown

Options = dict[tuple[str, str], list[str]]


@lru_cache(maxsize=256)
def file_changes(key: str, old: str | None, new: str | None, in_secret: bool) -> list[str]:
    """Of a Secret's values, only those of options that oslo knows to be no secret are shown."""
    if old == new:
        return []
    lines: list[str] = []
    if key == late.FILE and not in_secret:
        return list(_late(old or "{}", new or "{}"))
    if key.endswith((".conf", ".ini", ".cnf", ".cfg")):
        before, after = _differing(old or "", new or "")
        lines = list(option_changes(key, before, after, in_secret))
    elif key.endswith((".json", ".yaml", ".yml")) and old is not None and new is not None:
        lines = list(_fields(key, old, new, in_secret))
    return lines or [_as_text(key, old, new, in_secret)]


def _differing(old: str, new: str) -> Iterator[Options]:
    """The options of each file, but for the sections that both have word for word."""
    before, after = _by_heading(old), _by_heading(new)
    for side in (before, after):
        yield _options(text for name in side if before.get(name) != after.get(name) for text in side[name])


def _by_heading(text: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    # libvirt's and RabbitMQ's files have no sections.
    for section in sections(f"[-]\n{text}"):
        found.setdefault(section.partition("]")[0], []).append(section)
    return found


def _options(texts: Iterable[str]) -> Options:
    options: Options = {}
    for section, name, value in chain.from_iterable(map(settings_of, texts)):
        if section != "-" or re.fullmatch(r"[\w.-]+", name):
            options.setdefault((section, name), []).append(value)
    return options


def option_changes(key: str, old: Options, new: Options, in_secret: bool) -> Iterator[str]:
    service = service_reading(key)
    for section, name in {**old, **new}:
        values = old.get((section, name)), new.get((section, name))
        if values[0] != values[1]:
            option = catalogue.lookup(service, section, name) if service else None
            hide = option.secret if option else in_secret
            # A number or a switch is no password, even that of `[token] expiration`.
            label = "" if option and option.kind in ("integer", "float", "boolean") else name
            texts = (each and shown(label, each[0] if len(each) == 1 else each, hide=hide) for each in values)
            what = f"{key} {name}" if section == "-" else f"{key} [{section}] {name}"
            yield change(what, *(text or None for text in texts))


def _fields(key: str, old: str, new: str, in_secret: bool) -> Iterator[str]:
    try:
        documents = [resolved(parse(text.encode(), key, last_key_wins=True), lossless) for text in (old, new)]
    except SpecError:
        return
    if all(len(each) == 1 and isinstance(each[0], dict | list) for each in documents):
        for line in differences(documents[0][0], documents[1][0], hide=in_secret):
            yield f"{line[:2]}{key} {line[2:]}"


def _late(old: str, new: str) -> Iterator[str]:
    """These values hold only the names of Secrets."""
    recipes = late.Recipe.of(old), late.Recipe.of(new)
    before, after = (each.values() for each in recipes)
    for section, name in {**before, **after}:
        values = before.get((section, name)), after.get((section, name))
        if values[0] != values[1]:
            yield change(f"{recipes[1].conf or recipes[0].conf} [{section}] {name}", *values)
    others = (f"{late.FILE} files", f"{late.FILE} paste")
    for line in _fields(late.FILE, old, new, in_secret=False):
        # The variables are numbered, so one more renames the rest.
        if line[2:].startswith(others) and ".env: " not in line:
            yield line


def _as_text(key: str, old: str | None, new: str | None, in_secret: bool) -> str:
    """Lines are counted and never shown: a script may have a password pasted into it."""
    if "\n" not in f"{old}{new}".strip():
        return change(key, shown(key, old, hide=in_secret), shown(key, new, hide=in_secret))
    if old is None or new is None:
        return f"{'+' if old is None else '-'} {key}"
    before, after = Counter(old.splitlines()), Counter(new.splitlines())
    counts = f"+{(after - before).total()} -{(before - after).total()} lines"
    return f"~ {key}: {counts}" + (f" {HIDDEN}" if in_secret else "")
