"""A chart's values: OpenStack-Helm's defaults with a user's files merged over them, and each key's fate."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from constructs_lib.k8s.names import digest
from constructs_lib.spec import source
from constructs_lib.spec.errors import FieldPath, Problem, SpecError
from constructs_lib.spec.scalars import BOOLEANS
from constructs_lib.spec.source import Plain

DEFAULTS = Path(__file__).with_name("defaults")
"""`tools/helm_defaults.py` writes these."""
HASHED = "hash:"
"""Starts a default of which only a hash is kept, which is enough to tell whether a user changed it."""
_HEADINGS = ("USER-SUPPLIED VALUES", "COMPUTED VALUES")
"""The first line of `helm get values`, without and with `--all`."""
_NO_VALUES = b"USER-SUPPLIED VALUES:\nnull\n"
"""What it prints for a release that was given none. That is no YAML."""
# Upstream's example files leave these for a script to fill in, and are no YAML until it has.
_PLACEHOLDER = re.compile(rb"(?<=: )%%%REPLACE_\w+%%%\S*")


Fate = Literal["carried", "not needed", "not supported"]


class Verdict(NamedTuple):
    kind: Fate
    reason: str = ""


def merged(under: Any, over: Any) -> Any:
    """As Helm merges: mappings key by key, and anything else whole."""
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: merged(under.get(key), value) for key, value in over.items()}


def canonical(value: Any) -> Any:
    """One spelling for each meaning. All that is empty is None."""
    if isinstance(value, dict):
        return {key: item for key, each in value.items() if (item := canonical(each)) is not None} or None
    if isinstance(value, list):
        return [canonical(each) for each in value] or None
    return BOOLEANS.get(value.lower(), str(value)) if value else None


def hashed(value: Any) -> str:
    return HASHED + digest(canonical(value))


def same(value: Any, default: Any) -> bool:
    if value is default:
        return True
    if isinstance(default, str) and default.startswith(HASHED):
        return value == {} or hashed(value) == default
    if isinstance(value, dict) and isinstance(default, dict):
        return all(same(each, default.get(key)) for key, each in value.items())
    return bool(canonical(value) == canonical(default))


def _document(file: Path) -> dict[str, Any]:
    data = _PLACEHOLDER.sub(rb'"\g<0>"', source.content(file).removeprefix(_NO_VALUES))
    documents = source.parse(data, str(file), last_key_wins=True)
    if len(documents) > 1 or not all(isinstance(each, dict) for each in documents):
        raise SpecError([Problem((), "a values file is one YAML mapping", f"{file}:1")])
    return documents[0] if documents else {}


class Values:
    def __init__(self, chart: str, files: Sequence[Path]) -> None:
        self.chart = chart
        self.documents = [(file, _document(file)) for file in files]
        given: dict[str, Any] = {}
        for _, document in self.documents:
            given = merged(given, document)
        self.complete = _HEADINGS[1] in given
        """The files hold the defaults of their own release, so today's options must not show through."""
        self.given = {key: value for key, value in given.items() if key not in _HEADINGS}
        defaults = json.loads((DEFAULTS / f"{chart}.json").read_bytes())
        under = defaults | {"conf": {}} if self.complete else defaults
        self.root = Key(self, (), merged(under, self.given), defaults)
        self.verdicts: dict[FieldPath, Verdict] = {}
        """The one nearest to a key counts."""
        self.refused: dict[FieldPath, str] = {}
        """What did not reach the site after all, with all below it."""

    def place(self, path: FieldPath) -> str:
        """The last file that has this key, with its line."""
        for file, document in reversed(self.documents):
            found: Any = document
            for step in path:
                found = found[step] if step in getattr(found, "lines", ()) else ...
            if found is not ...:
                return f"{file}:{source.line_of(document, path)}"
        return str(self.documents[-1][0])


class Key(NamedTuple):
    """A place in the values. One that is missing, or has the wrong shape, reads as empty."""

    values: Values
    path: FieldPath
    value: Any
    default: Any

    def child(self, step: str | int) -> "Key":
        def of(parent: Any) -> Any:
            if isinstance(step, int):
                return parent[step] if isinstance(parent, list) and step < len(parent) else None
            return parent.get(step) if isinstance(parent, dict) else None

        return Key(self.values, (*self.path, step), of(self.value), of(self.default))

    def at(self, dotted: str) -> "Key":
        key = self
        for step in dotted.split("."):
            key = key.child(step)
        return key

    def children(self) -> Iterator["Key"]:
        """Of a mapping."""
        return map(self.child, self.value if isinstance(self.value, dict) else ())

    def items(self) -> Iterator["Key"]:
        """Of a list."""
        return map(self.child, range(len(self.value) if isinstance(self.value, list) else 0))

    def has(self, name: str) -> bool:
        return isinstance(self.value, dict) and name in self.value

    @property
    def name(self) -> str:
        return str(self.path[-1])

    @property
    def changed(self) -> bool:
        return not same(self.value, self.default)

    @property
    def is_set(self) -> bool:
        return self.value not in (None, "", {}, [])

    def take(self) -> Plain:
        """Its text, which the field that gets it will type. Taking a key counts as carrying it."""
        if isinstance(self.value, str) or not self.is_set:
            self.mark("carried")
        return Plain(self.value if isinstance(self.value, str) else "")

    def on(self) -> bool:
        text = self.take()
        return BOOLEANS.get(text.lower(), text not in ("", "0"))

    def words(self) -> list[str]:
        """A list, or text with commas."""
        texts = [each.take() for each in self.items()] or self.take().split(",")
        return [word for each in texts if (word := each.strip())]

    def mark(self, kind: Fate, reason: str = "") -> None:
        self.values.verdicts[self.path] = Verdict(kind, reason)

    def skip(self, reason: str) -> None:
        self.mark("not needed", reason)

    def refuse(self, reason: str) -> None:
        self.values.refused[self.path] = reason

    def problem(self, message: str) -> Problem:
        return Problem((self.values.chart, *self.path), message, self.values.place(self.path))

    def error(self, message: str) -> SpecError:
        return SpecError([self.problem(message)])
