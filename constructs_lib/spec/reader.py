"""Checks a value against a type, and builds it. Site files and specs built in Python both come here.

msgspec checks each scalar. The walk is ours, because it finds every mistake, not only the first.
"""

import math
import re
import reprlib
from collections.abc import Mapping
from functools import cache
from inspect import get_annotations
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    NotRequired,
    Required,
    TypeVar,
    Union,
    get_args,
    get_origin,
    is_typeddict,
)

import msgspec

from constructs_lib.spec import passwords, scalars
from constructs_lib.spec.errors import FieldPath, Problem, SpecError, nearest, not_among
from constructs_lib.spec.source import Plain

T = TypeVar("T")

Unread = Annotated[Any, "unread"]
"""A field that its owner reads in a second step, once it knows the type."""

_SCALARS = {str: "text", int: "an integer", float: "a number", bool: "true or false", NoneType: "null"}
_short = reprlib.Repr()
_short.maxstring = 80


def read(kind: type[T], value: object) -> T:
    """`value` as a `kind`, or a `SpecError` with all that is wrong in it."""
    reader = _Reader()
    result: T = reader.read(kind, value, ())
    if reader.problems:
        raise SpecError(reader.problems)
    return result


def read_fields(value: msgspec.Struct) -> dict[str, Any]:
    """The checked fields of an object that checks itself while it is built."""
    reader = _Reader()
    fields = reader.fields(type(value), _given(value), ())
    if reader.problems:
        raise SpecError(reader.problems)
    return fields


class Shape(NamedTuple):
    """A type hint, taken apart."""

    hint: Any
    form: Literal["any", "unread", "union", "record", "mapping", "list", "scalar"]
    base: Any
    arguments: tuple[Any, ...]
    bounds: msgspec.Meta | None


def shape(hint: Any) -> Shape:
    # Equal unions can differ in order, which matters here, so the cache goes by identity.
    if id(hint) not in _shapes:
        _shapes[id(hint)] = _take_apart(hint)
    return _shapes[id(hint)]


_shapes: dict[int, Shape] = {}


def _take_apart(hint: Any) -> Shape:
    base, bounds = get_args(hint)[:2] if get_origin(hint) is Annotated else (hint, None)
    origin, arguments = get_origin(base), get_args(base)
    if bounds == "unread":
        return Shape(hint, "unread", base, (), None)
    if base in (Any, object):
        return Shape(hint, "any", base, (), None)
    if origin in (Union, UnionType):
        return Shape(hint, "union", base, arguments, bounds)
    if origin is Literal or base in _SCALARS:
        return Shape(hint, "scalar", type(arguments[0]) if arguments else base, arguments, bounds)
    if origin is None:
        return Shape(hint, "record", base, (), bounds)
    return Shape(hint, "mapping" if issubclass(origin, Mapping) else "list", base, arguments, bounds)


@cache
def fields_of(record: Any) -> tuple[dict[str, Any], frozenset[str]]:
    """The type of each field of a spec or a `TypedDict`, and the names of those without a default."""
    if is_typeddict(record):
        hints = record.__annotations__.items()
        bare = {
            name: get_args(hint)[0] if get_origin(hint) in (Required, NotRequired) else hint
            for name, hint in hints
        }
        return bare, record.__required_keys__
    defaults = _defaults(record)
    declared = {
        name: hint
        for each in reversed(record.__mro__)
        for name, hint in get_annotations(each, eval_str=True).items()
    }
    required = frozenset(name for name, default in defaults.items() if default is msgspec.NODEFAULT)
    return {name: declared[name] for name in defaults}, required


def describe(hint: Any) -> str:
    """What a type allows, in words."""
    _, form, base, arguments, bounds = shape(hint)
    if bounds and bounds.description:
        return bounds.description
    if form == "union":
        return " or ".join(dict.fromkeys(describe(each) for each in arguments if each is not NoneType))
    if form == "record":
        return f"a mapping of {', '.join(fields_of(base)[0])}"
    if form != "scalar":
        size = " of one or more items" if bounds and bounds.min_length else ""
        return f"a {form}{size}" if form in ("mapping", "list") else "any value"
    if arguments:
        return "one of " + ", ".join(map(str, arguments))
    limits = zip(("at least", "at most"), (bounds.ge, bounds.le), strict=True) if bounds else ()
    return ", ".join([_SCALARS[base], *(f"{word} {limit}" for word, limit in limits if limit is not None)])


def _given(value: msgspec.Struct) -> dict[str, Any]:
    """The fields of a struct that are not the default itself, with its tag."""
    config = value.__struct_config__
    fields: dict[str, Any] = {config.tag_field: config.tag} if config.tag_field else {}
    for name, default in _defaults(type(value)).items():
        if (item := getattr(value, name)) is not default:
            fields[name] = item
    return fields


@cache
def _defaults(record: Any) -> dict[str, Any]:
    """Of a struct. `msgspec.structs.fields` has them too, but resolves every type hint on the way."""
    names, defaults = record.__struct_fields__, record.__struct_defaults__
    return dict.fromkeys(names, msgspec.NODEFAULT) | dict(
        zip(reversed(names), reversed(defaults), strict=False)
    )


class _Reader:
    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def wrong(self, hint: Any, value: object, path: FieldPath) -> None:
        members = shape(hint).arguments if shape(hint).form == "union" else (hint,)
        if any(getattr(each, "holds_secret", False) for each in members) and str not in members:
            # The value is probably the password itself, and errors end up in the logs of pipelines.
            message = passwords.REFUSAL
        else:
            choices = [str(c) for m in members if shape(m).form == "scalar" for c in shape(m).arguments]
            shown = _short.repr(msgspec.to_builtins(value, enc_hook=str)) if value is not None else "nothing"
            if passwords.holds_password(str(value)) or any("passw" in str(step) for step in path):
                shown = "a value that may hold a password"
            hint_text = nearest(value, choices) if isinstance(value, str) else ""
            if "\\xa0" in shown:
                hint_text = "; `\\xa0` is a no-break space, which YAML does not take for a space"
            message = f"expected {describe(hint)}, got {shown}{hint_text}"
        self.problems.append(Problem(path, message))

    def read(self, hint: Any, value: Any, path: FieldPath) -> Any:
        kind = shape(hint)
        if kind.form == "unread":
            return value
        if kind.form == "any":
            return self.data(kind, value, path)
        if kind.form == "union":
            return self.union(kind, value, path)
        if kind.form == "scalar":
            result = _scalar(kind, value)
            return self.wrong(hint, value, path) if result is msgspec.UNSET else result
        if value is None:
            value = [] if kind.form == "list" else {}
        if kind.form == "record" and isinstance(value, msgspec.Struct) and not _related(kind.base, value):
            message = f"expected a `{kind.base.__name__}`, got a `{type(value).__name__}`"
            return self.problems.append(Problem(path, message))
        if kind.form == "record" and isinstance(value, Mapping | msgspec.Struct):
            return self.record(kind.base, value, path)
        empty = kind.bounds and kind.bounds.min_length and not value
        if kind.form == "list" and isinstance(value, list | tuple) and not empty:
            return [self.read(kind.arguments[0], item, (*path, at)) for at, item in enumerate(value)]
        if kind.form == "mapping" and isinstance(value, Mapping) and not empty:
            keys, items = kind.arguments
            if shape(items).base is not Any:
                self.refuse_passwords(value, path)
            return {
                self.read(keys, key, (*path, str(key))): self.read(items, item, (*path, str(key)))
                for key, item in value.items()
            }
        return self.wrong(hint, value, path)

    def refuse_passwords(self, entries: Mapping[Any, Any], path: FieldPath) -> None:
        for key, value in entries.items():
            if passwords.is_password(key, value):
                self.problems.append(Problem((*path, str(key)), passwords.REFUSAL))

    def data(self, kind: Shape, value: Any, path: FieldPath) -> Any:
        """Untyped JSON. `Any` is part of a manifest, and `object` is data for a service."""
        if isinstance(value, Mapping):
            if kind.base is object:
                self.refuse_passwords(value, path)
            return {
                self.read(str, key, path): self.data(kind, item, (*path, key)) for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [self.data(kind, item, (*path, at)) for at, item in enumerate(value)]
        if type(value) is Plain and kind.base is object and value.lower() in ("yes", "no", "on", "off"):
            message = f"`{value}` may be text or a switch; write true or false, or put it in quotes"
            return self.problems.append(Problem(path, message))
        if type(value) is Plain:
            return scalars.kubernetes(value) if kind.base is Any else scalars.lossless(value)
        return self.read(_JSON_SCALAR, value, path)

    def union(self, kind: Shape, value: Any, path: FieldPath) -> Any:
        members = [shape(each) for each in kind.arguments]
        if members[-1].form == "any":
            is_mapping = isinstance(value, Mapping | msgspec.Struct)
            fitting = [
                each for each in members if each.form == "any" or (is_mapping and _fits(each.base, value))
            ]
        elif isinstance(value, list | tuple):
            fitting = [each for each in members if each.form == "list"]
        elif isinstance(value, Mapping | msgspec.Struct):
            records = [each for each in members if each.form == "record"]
            if len(records) > 1 and _tag_field(records[0].base) and isinstance(value, Mapping):
                return self.tagged(records, value, path)
            fitting = [each for each in records if _fits(each.base, value)]
            fitting = fitting or [each for each in members if each.form == "mapping"] or records
        else:
            for member in members:
                if member.form == "scalar" and (result := _scalar(member, value)) is not msgspec.UNSET:
                    return result
            fitting = []
        return self.read(fitting[0].hint, value, path) if fitting else self.wrong(kind.hint, value, path)

    def tagged(self, records: list[Shape], value: Mapping[str, Any], path: FieldPath) -> Any:
        field = _tag_field(records[0].base) or ""
        by_tag = {each.base.__struct_config__.tag: each.base for each in records}
        if field not in value:
            return self.problems.append(Problem(path, f"`{field}` is missing. Allowed: {', '.join(by_tag)}"))
        if str(value[field]) not in by_tag:
            return self.problems.append(Problem((*path, field), not_among(str(value[field]), by_tag, field)))
        return self.record(by_tag[value[field]], value, path)

    def fields(self, record: Any, given: Mapping[str, Any], path: FieldPath) -> dict[str, Any]:
        hints, required = fields_of(record)
        fields = {}
        for name, value in given.items():
            if name in hints:
                fields[name] = self.read(hints[name], value, (*path, name))
            elif name != _tag_field(record) or value != record.__struct_config__.tag:
                self.problems.append(Problem((*path, str(name)), not_among(str(name), hints, "key")))
        for name in sorted(required - fields.keys()):
            self.problems.append(Problem(path, f"`{name}` is missing: {describe(hints[name])}"))
        return fields

    def record(self, record: Any, value: Mapping[str, Any] | msgspec.Struct, path: FieldPath) -> Any:
        before = len(self.problems)
        fields = self.fields(record, _given(value) if isinstance(value, msgspec.Struct) else value, path)
        if len(self.problems) > before or is_typeddict(record):
            return fields
        try:
            result = record(**fields)
            found = list(result.problems())
        except SpecError as error:
            result, found = None, error.problems
        self.problems += [each._replace(path=(*path, *each.path)) for each in found]
        return result


_JSON_SCALAR = str | bool | int | float | None


def _tag_field(record: Any) -> str | None:
    return None if is_typeddict(record) else record.__struct_config__.tag_field


def _related(record: Any, value: msgspec.Struct) -> bool:
    """A `Worker` can stand for an `Api`, and the reverse as long as it sets no field that a worker lacks."""
    return record in type(value).__mro__ or type(value) in record.__mro__


def _fits(record: Any, value: Mapping[str, Any] | msgspec.Struct) -> bool:
    if isinstance(value, msgspec.Struct):
        return type(value) is record
    hints, required = fields_of(record)
    return required <= value.keys() <= hints.keys()


def _scalar(kind: Shape, value: Any) -> Any:
    """The value as that kind of scalar, or UNSET."""
    if type(value) is Plain:
        if kind.base is bool:
            value = scalars.BOOLEANS.get(value.lower(), msgspec.UNSET)
        else:
            value = str(value) if kind.base is str else scalars.number(value)
    try:
        if isinstance(value, str):
            value.encode()
        result = msgspec.convert(value, kind.hint)
    except (msgspec.ValidationError, UnicodeEncodeError):
        return msgspec.UNSET
    if kind.bounds and kind.bounds.extra and not re.fullmatch(kind.bounds.extra["pattern"], result, re.ASCII):
        return msgspec.UNSET
    return msgspec.UNSET if isinstance(result, float) and not math.isfinite(result) else result
