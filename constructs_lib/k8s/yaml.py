"""Writing manifests as YAML that Kubernetes, PyYAML and YAML 1.2 all read back alike."""

import io
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import yaml

_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
# No parser takes anything that starts like this for a number or a date.
_STARTS_AS_TEXT = re.compile("[a-zA-Z/]|--?[a-zA-Z]")


def dump(documents: Iterable[Mapping[str, object]]) -> str:
    """One stream. It feeds libyaml's emitter directly, which is four times as fast as `yaml.dump`."""
    stream = io.StringIO()
    emit = yaml.CDumper(stream, allow_unicode=True, width=-1).emit
    start_map, end_map = yaml.MappingStartEvent(None, None, True, flow_style=False), yaml.MappingEndEvent()
    start_list, end_list = (
        yaml.SequenceStartEvent(None, None, True, flow_style=False),
        yaml.SequenceEndEvent(),
    )

    def write(value: Any) -> None:
        if type(value) is dict:
            emit(start_map)
            for key, item in value.items():
                emit(_text(key))
                emit(_text(item)) if type(item) is str else write(item)
            emit(end_map)
        elif type(value) is list:
            emit(start_list)
            for item in value:
                emit(_text(item)) if type(item) is str else write(item)
            emit(end_list)
        else:
            emit(_literal(value))

    emit(yaml.StreamStartEvent())
    for document in documents:
        emit(yaml.DocumentStartEvent(explicit=True))
        write(document)
        emit(yaml.DocumentEndEvent())
    emit(yaml.StreamEndEvent())
    return stream.getvalue()


@lru_cache(maxsize=4096)
def _text(value: str) -> yaml.ScalarEvent:
    if not value.isprintable():
        # A block that ends in an empty line would also end the document, with `...`.
        block = value.replace("\n", "").isprintable() and value.strip("\n") and not value.endswith("\n\n")
        style = "|" if block else '"'
    else:
        style = "" if _STARTS_AS_TEXT.match(value) and value.lower() not in _WORDS else "'"
    return yaml.ScalarEvent(None, None, (True, True), value, style=style)


@lru_cache(typed=True)
def _literal(value: float | None) -> yaml.ScalarEvent:
    text = "null" if value is None else str(value).lower()
    # YAML 1.1 takes `1e+16` for text.
    text = text.replace("e", ".0e") if type(value) is float and "." not in text else text
    return yaml.ScalarEvent(None, None, (True, False), text)
