"""YAML files, read with their scalars as typed and their line numbers."""

import codecs
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import yaml

from constructs_lib.spec.errors import FieldPath, Problem, SpecError

MAX_BYTES = 128 * 2**20
MAX_DEPTH = 100
MAX_ALIASED = 2_000_000
"""How many values all the aliases of a file may stand for."""

_NULLS = {"", "~", "null", "Null", "NULL"}


class Plain(str):
    """A scalar without quotes. Its type is that of the field that reads it."""


class Map(dict[str, Any]):
    lines: dict[str | int, int]


class Seq(list[Any]):
    lines: dict[str | int, int]


def line_of(document: object, path: FieldPath) -> int:
    """The line of the deepest part of `path` that the document has."""
    line = 1
    for step in path:
        if not isinstance(document, Map | Seq) or step not in document.lines:
            break
        line, document = document.lines[step], document[step]  # type: ignore[index]
    return line


def load(file: Path, *, last_key_wins: bool = False) -> list[Any]:
    """The documents of a file, as `Map`, `Seq`, `Plain`, `str` and None. Empty ones are left out."""
    return parse(content(file), str(file), last_key_wins=last_key_wins)


def content(file: Path) -> bytes:
    if file.suffix == ".py":
        message = "is a program, not YAML; `cdk8s synth` runs it, and writes its manifests to a folder"
        raise SpecError([Problem((), message, str(file))])
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise SpecError([Problem((), error.strerror or str(error), str(file))]) from None
    if len(data) > MAX_BYTES:
        raise SpecError([Problem((), f"larger than the limit of {MAX_BYTES >> 20} MiB", str(file))])
    return data


def parse(data: bytes, file: str, *, last_key_wins: bool = False) -> list[Any]:
    """Like `load`, for content that is already read. `file` names it in errors."""
    return list(one_by_one(data, file, [] if last_key_wins else None))


def one_by_one(data: bytes, file: str, repeats: list[SpecError] | None) -> Iterator[Any]:
    """Like `parse`, for a file that may be large: with their lines, documents take twice the memory.

    With `repeats`, the last of a repeated key wins, and the first such error goes there.
    """
    try:
        yield from _Composer(file, _paired(data), repeats).documents()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        message = f"not valid YAML: {error.problem}" + (f" ({error.context})" if error.context else "")
        if "cannot start any token" in message:
            message += (
                "; indent with spaces, not tabs, and quote text that starts with `@`, `%` or a backtick"
            )
        raise SpecError([Problem((), message, f"{file}:{line}")]) from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        message = f"not UTF-8 text, nor UTF-16 with a byte-order mark: {error.reason}"
        raise SpecError([Problem((), message, f"{file}:{line}")]) from None


def _paired(data: bytes) -> bytes:
    """JSON escapes an emoji as two halves, which YAML refuses."""
    try:
        msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8), type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return data
    halves = rb"(?i)\\\\|\\ud[89ab]\w\w\\u\w{4}"
    return re.sub(
        halves, lambda found: msgspec.json.encode(msgspec.json.decode(b'"%b"' % found[0]))[1:-1], data
    )


class _Composer:
    """Builds from events, because libyaml's own composer has no limit on depth."""

    def __init__(self, file: str, data: bytes, repeats: list[SpecError] | None) -> None:
        self.file, self.repeats = file, repeats
        self.next: Callable[[], Any] = yaml.CSafeLoader(data).get_event
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.values = self.aliased = self.deepest = 0

    def documents(self) -> Iterator[Any]:
        while event := self.next():
            if type(event) is yaml.DocumentStartEvent and (document := self.node(self.next(), 0)) is not None:
                yield document

    def refuse(self, event: Any, message: str) -> SpecError:
        return SpecError([Problem((), message, f"{self.file}:{event.start_mark.line + 1}")])

    def repeated(self, event: Any, message: str) -> None:
        if self.repeats is None:
            raise self.refuse(event, message)
        if not self.repeats:
            self.repeats.append(self.refuse(event, message))

    def reach(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self.refuse(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        self.deepest = max(self.deepest, depth)

    def node(self, event: Any, depth: int) -> Any:
        if type(event) is yaml.AliasEvent:
            return self.alias(event, depth)
        if event.anchor is None:
            return self.value(event, depth)
        before, deepest, self.deepest = self.values, self.deepest, depth
        value = self.value(event, depth)
        self.anchors[event.anchor] = value, self.values - before, self.deepest - depth
        self.deepest = max(self.deepest, deepest)
        return value

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise self.refuse(
                event, "no complete anchor comes before this alias; quote text that starts with `*`"
            )
        value, size, height = self.anchors[event.anchor]
        self.values += size
        self.aliased += size
        if self.aliased > MAX_ALIASED:
            raise self.refuse(event, f"aliases expand to more than the limit of {MAX_ALIASED:,} values")
        self.reach(event, depth + height)
        return value

    def value(self, event: Any, depth: int) -> Any:
        if event.tag and event.tag.removeprefix("tag:yaml.org,2002:") not in ("str", "map", "seq"):
            raise self.refuse(event, "tags are not supported; quote text that starts with `!`")
        if type(event) is yaml.ScalarEvent:
            # Long text counts as several values, since each alias copies it into the output.
            self.values += 1 + len(event.value) // 64
            if event.style or event.tag:
                return event.value
            return None if event.value in _NULLS else Plain(event.value)
        self.values += 1
        self.reach(event, depth + 1)
        return self.sequence(depth + 1) if type(event) is yaml.SequenceStartEvent else self.mapping(depth + 1)

    def sequence(self, depth: int) -> Seq:
        items = Seq()
        items.lines = {}
        while type(event := self.next()) is not yaml.SequenceEndEvent:
            items.lines[len(items)] = event.start_mark.line + 1
            items.append(self.node(event, depth))
        return items

    def mapping(self, depth: int) -> Map:
        fields = Map()
        fields.lines = {}
        merged: list[Map] = []
        while type(event := self.next()) is not yaml.MappingEndEvent:
            key, value = self.node(event, depth), self.node(self.next(), depth)
            if type(key) is Plain and key == "<<":
                merged += value if isinstance(value, Seq) else [value]
                if not all(isinstance(each, Map) for each in merged):
                    raise self.refuse(event, "`<<` takes a mapping, or a list of mappings")
            elif not isinstance(key, str):
                raise self.refuse(event, "a key must be text")
            else:
                if key in fields:
                    self.repeated(
                        event, f"the key `{key}` is repeated; it is on line {fields.lines[key]} too"
                    )
                fields[str(key)], fields.lines[key] = value, event.start_mark.line + 1
        for other in merged:
            for key, value in other.items():
                if key not in fields:
                    fields[key], fields.lines[key] = value, other.lines[key]
        return fields
