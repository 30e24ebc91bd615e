"""What a spec says about itself: the source of the JSON Schema and of the reference."""

import ast
import inspect
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, is_typeddict

import msgspec

from constructs_lib.spec.reader import fields_of


class FieldDoc(NamedTuple):
    name: str
    hint: Any
    required: bool
    default: object
    """As JSON, or None where there is none worth showing."""
    text: str
    owner: type
    """The class that declares it."""


def summary(record: type) -> str:
    return inspect.cleandoc(record.__doc__ or "")


@cache
def _texts(owner: type) -> dict[str, str]:
    """Python keeps no trace of the string under a field, so this reads the source."""
    (definition,) = ast.parse(inspect.getsource(owner)).body
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(str(below.value.value).split())
        for field, below in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign)
        and isinstance(below, ast.Expr)
        and isinstance(below.value, ast.Constant)
    }


def documented_fields(record: Any) -> list[FieldDoc]:
    hints, required = fields_of(record)
    defaults = {} if is_typeddict(record) else {f.name: f.default for f in msgspec.structs.fields(record)}
    result = []
    for name, hint in hints.items():
        owner = next(each for each in record.__mro__ if name in inspect.get_annotations(each))
        default = defaults.get(name)
        if default is msgspec.NODEFAULT or (
            isinstance(default, msgspec.Struct) and not fields_of(type(default))[1]
        ):
            default = None
        text = _texts(owner).get(name, "")
        result.append(FieldDoc(name, hint, name in required, msgspec.to_builtins(default), text, owner))
    return result
