"""The files in ConfigMaps and Secrets, and the options in those that oslo.config reads."""

import binascii
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from constructs_lib.k8s.types import Manifest
from constructs_lib.model.by_name import ByName
from constructs_lib.openstack import catalogue

Conf = dict[str, dict[str, str | list[str]]]
"""Values by section and option. A multi-valued option has a list."""

_NOT_OSLO = re.compile(r"paste|uwsgi|audit|logging|httpd|wsgi")
# Files that do not carry their service's name.
_OWNERS = {
    "cinder": re.compile(r"backends\.conf"),
    "neutron": re.compile(r"(ml2_conf\w*|\w+agent|\w+_plugin)\.ini"),
}
_ASSIGNMENT = re.compile(r"([^#;:=][^:=]*)[:=](.*)")


class Setting(NamedTuple):
    section: str
    name: str
    value: str


def files(manifest: Manifest) -> dict[str, str]:
    """A ConfigMap's or Secret's content as text, by key."""
    fields: Mapping[str, Any] = manifest
    if manifest["kind"] == "ConfigMap":
        encoded, plain = fields.get("binaryData", {}), manifest.get("data", {})
    else:
        encoded, plain = manifest.get("data", {}), manifest.get("stringData", {})
    return {key: _decoded(value) for key, value in encoded.items()} | plain


def _decoded(value: str) -> str:
    try:
        return binascii.a2b_base64(value).decode(errors="backslashreplace")
    except ValueError:
        return value  # A placeholder, such as SOPS leaves.


@lru_cache(maxsize=256)
def service_reading(key: str) -> str | None:
    """The OpenStack service that reads a file of this name through oslo.config."""
    if not key.endswith((".conf", ".ini")) or _NOT_OSLO.search(key):
        return None
    key = re.sub(r"^[0-9a-f]{6}\.", "", key)  # Our key for a file in a folder starts with a hash.
    service = re.split(r"[-_.]", key)[0]
    if key.endswith(".conf") and service in catalogue.services():
        return service
    return next((service for service, names in _OWNERS.items() if names.fullmatch(key)), None)


def sections(text: str) -> list[str]:
    """An INI file's sections, each without its first bracket."""
    return f"\n{text}".split("\n[")[1:]


def settings(text: str) -> Iterator[Setting]:
    """The assignments of an INI file, as oslo.config reads them. Other lines are passed over."""
    return chain.from_iterable(map(settings_of, sections(text)))


@lru_cache(maxsize=1024)
def settings_of(section: str) -> tuple[Setting, ...]:
    """Cached, because components and overrides repeat most sections word for word."""
    heading, *statements = re.split(r"\n(?![ \t]+\S)", section)
    name, found = heading.partition("\n")[0].rstrip().removesuffix("]"), []
    for statement in statements:
        first, *more = statement.split("\n")
        if assignment := _ASSIGNMENT.match(first):
            value = assignment[2].strip()
            if value.startswith(("'", '"')) and value[0] == value[-1]:
                value = value[1:-1]
            found.append(Setting(name, assignment[1].strip(), "\n".join((value, *map(str.strip, more)))))
    return tuple(found)


def parsed(texts: Iterable[tuple[str, str]], late: Mapping[tuple[str, str], str] = {}) -> Conf:
    """The options of some files, each given by name and text. A later value wins."""
    conf: Conf = ByName("section", {})
    for key, text in texts:
        service = service_reading(key)
        for section, name, value in settings(text):
            options = conf.setdefault(section, ByName(f"option of [{section}]", {}))
            option = catalogue.lookup(service, section, name) if service else None
            read = value.replace("$$", "$") if service else value
            if option and option.kind == "multi":
                options[name] = [*options.get(name, ()), read]
            else:
                options[name] = read
    for (section, name), value in late.items():
        conf.setdefault(section, ByName(f"option of [{section}]", {}))[name] = value
    return conf
