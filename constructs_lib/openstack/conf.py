"""oslo.config files: the values that an option can have, and how they are merged and written."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.parts import Field, as_json
from constructs_lib.openstack.catalogue import lookup, meant, sections
from constructs_lib.openstack.scripts.oslo_text import Unwritable, written
from constructs_lib.spec.errors import Problem, collected, refuse
from constructs_lib.spec.passwords import REFUSAL, holds_password, is_secret_setting
from constructs_lib.spec.struct import Spec, text

Scalar = str | bool | int | float


class Raw(Spec):
    """Text in which oslo.config expands references to other options, such as `$state_path/locks`."""

    raw: str


class Multi(Spec):
    """One line for each item: for a multi-valued option of a driver that the catalogue does not know."""

    multi: Sequence[Scalar | Mapping[str, object]]


Value = (
    Scalar | SecretRef | Raw | Multi | Sequence[Scalar | Mapping[str, object]] | Mapping[str, object] | None
)
SectionName = Annotated[str, text(r"[-\w.:@/+]+( [-\w.:@/+]+)*", "a section name")]
OptionName = Annotated[str, text(r"\w[-\w.]*", "an option name")]
Options = Mapping[OptionName, Value]
Conf = Mapping[SectionName, Options]
"""Options by section. None removes an option, a default of the chart's too."""


Form = Literal["line", "option", "url", "mysql", "ini", "verbatim"]


class Encoded(NamedTuple):
    """A Secret's value as part of a line, a whole option, part of a URL or a MySQL option file, or as it is.

    `ini` is a quoted value for a ConfigParser that expands `%`.
    The pod stops if it holds a `forbidden` character.
    """

    secret: SecretRef
    form: Form
    forbidden: str = ""


class Found(NamedTuple):
    """A fact of the host: its name, its fully qualified name, or its address in a `network`.

    `resolved` is the address of the name in `network`, as a URL has it.
    """

    fact: Literal["short", "fqdn", "address", "resolved"]
    network: str = ""


class Late(Spec):
    """Text that only the pod can finish."""

    pieces: Sequence[str | SecretRef | Encoded | Field | Found]


Section = Mapping[str, Value | Late]
Layer = Mapping[str, Section]
"""Options that a chart sets."""


def late(*pieces: str | SecretRef | Encoded | Field | Found) -> Late:
    return Late(pieces=pieces)


def merge(*layers: Layer) -> dict[str, dict[str, Value | Late]]:
    """Later layers win, option by option."""
    result: dict[str, dict[str, Value | Late]] = {"DEFAULT": {}}
    names = {"default": "DEFAULT"}
    for layer in layers:
        for section, options in layer.items():
            # oslo.config folds the case of section names.
            result.setdefault(names.setdefault(section.lower(), section), {}).update(options)
    return result


def write(service: str, conf: Layer) -> tuple[str, dict[str, dict[str, Late]]]:
    """The text of the file, and the options that the pod must add to it."""
    blocks = []
    unfinished: dict[str, dict[str, Late]] = {}
    for section, options in conf.items():
        lines = []
        for name, value in sorted(options.items()):
            try:
                if isinstance(value, (str, int, float)):
                    lines.append(_line(name, value))
                elif isinstance(value, (SecretRef, Late)):
                    unfinished.setdefault(section, {})[name] = (
                        value if isinstance(value, Late) else late(value)
                    )
                elif value is not None:
                    lines += [_line(name, each) for each in _items(service, section, name, value)]
            except Unwritable as error:
                raise refuse(str(error), "conf", section, name) from None
        if lines:
            blocks.append("\n".join([f"[{section}]", *lines, ""]))
    return "\n".join(blocks), unfinished


@lru_cache(maxsize=4096, typed=True)
def _line(name: str, value: Scalar | Raw) -> str:
    """Cached, because every component and override repeats most lines."""
    text = written(value.raw, references=True) if isinstance(value, Raw) else written(_text(value))
    return f"{name} = {text}".rstrip(" ")


def _items(
    service: str, section: str, name: str, value: Raw | Multi | Sequence[object] | Mapping[str, object]
) -> Sequence[str | Raw]:
    """What each line of an option says."""
    if isinstance(value, Raw):
        return [value]
    if isinstance(value, Multi):
        return [_text(item) for item in value.multi]
    kind = option.kind if (option := lookup(service, section, name)) else None
    if isinstance(value, Mapping):
        if section == service and kind is None:
            raise Unwritable(f"`conf` holds sections; leave out OpenStack-Helm's level `{service}:`")
        if kind not in ("dict", "multi", None):
            raise Unwritable("this option takes no mapping, other than `{secret: NAME}` or `{raw: TEXT}`")
        if kind != "dict":
            return [_text(value)]
        value = [f"{key}:{_text(item)}" for key, item in value.items()]
    items = [_text(item) for item in value]
    if any(isinstance(item, Mapping) for item in value) and kind == "string":
        return [_text(value)]
    if kind == "multi" or any(isinstance(item, Mapping) for item in value):
        return items
    for item in items:
        if "," in item or item != item.strip() or not item:
            raise Unwritable(
                f"a list is joined by commas, so the item {item!r} would not be read back; "
                "give the whole value as text, or `{multi: [...]}` for an option that takes a line for each"
            )
    return [",".join(items)]


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        # PCI ids are hexadecimal text, even those that look like numbers.
        value = {
            key: str(item) if key in ("vendor_id", "product_id") else item for key, item in value.items()
        }
    return value if isinstance(value, str) else as_json(value, order=None)


def literal_secrets(service: str, conf: Conf, *path: str | int) -> Iterator[Problem]:
    """Passwords written into a site. The messages leave the values out."""
    for section, options in conf.items():
        for name, value in options.items():
            if is_literal_secret(service, section, name, value):
                yield Problem((*path, section, name), REFUSAL)


def section_problems(service: str, field: str, named: Mapping[str, Options]) -> Iterator[Problem]:
    """What is wrong in a field whose entries, with their `options`, become sections, such as backends."""
    taken = {each.lower() for each in sections(service)} if named else set()
    for name, options in named.items():
        if name.lower() in taken:
            yield Problem((field, name), f"{service}'s config has a section of this name; choose another")
        taken.add(name.lower())
        problems = list(literal_secrets(service, {name: options}))
        with collected(problems):
            write(service, {name: options})
        yield from (each._replace(path=(field, name, "options", each.path[-1])) for each in problems)


def is_literal_secret(service: str, section: str, name: str, value: Value) -> bool:
    if value is None or isinstance(value, SecretRef) or value == "":
        return False
    if isinstance(value, Raw) and re.fullmatch(r"\$[\w.]+|\$\{[\w.]+\}", value.raw):
        return False
    shown = str(value)
    if "://" in shown and not name.endswith("password"):
        # oslo marks URLs as secret because they may hold a password. One that holds none is harmless.
        return holds_password(shown)
    option = lookup(service, section, name)
    if option and (option.secret or option.kind != "string"):
        return option.secret
    if is_secret_setting(name, shown):
        return True
    # A password under a misspelt name would be written out, like any other unknown option.
    near = None if option else meant(service, section, name)
    # A much longer name, such as `password_file`, is another option and no misspelling.
    if near and abs(len(near) - len(name)) <= 2:
        return is_literal_secret(service, section, near, value)
    return False
