"""Writing manifests as YAML that Kubernetes, PyYAML and YAML 1.2 all read back alike."""

import io
import re
from collections import deque
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import yaml

_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
# No parser takes anything that starts like this for a number or a date.
_STARTS_AS_TEXT = re.compile("[a-zA-Z/]|--?[a-zA-Z]")
_MAP, _END_MAP = yaml.MappingStartEvent(None, None, True, flow_style=False), yaml.MappingEndEvent()
_LIST, _END_LIST = yaml.SequenceStartEvent(None, None, True, flow_style=False), yaml.SequenceEndEvent()


def dump(documents: Iterable[Mapping[str, object]]) -> str:
    """One stream. It feeds libyaml's emitter directly, which is four times as fast as `yaml.dump`."""
    stream = io.StringIO()
    emit = yaml.CDumper(stream, allow_unicode=True, width=-1).emit
    emit(yaml.StreamStartEvent())
    for document in documents:
        events: list[yaml.Event] = [yaml.DocumentStartEvent(explicit=True)]
        _add(document, events)
        events.append(yaml.DocumentEndEvent())
        deque(map(emit, events), maxlen=0)
    emit(yaml.StreamEndEvent())
    return stream.getvalue()


def _add(value: Any, events: list[yaml.Event]) -> None:
    if type(value) is dict:
        events.append(_MAP)
        for key, item in value.items():
            events.append(_text(key))
            events.append(_text(item)) if type(item) is str else _add(item, events)
        events.append(_END_MAP)
    elif isinstance(value, (list, tuple)):
        events.append(_LIST)
        for item in value:
            events.append(_text(item)) if type(item) is str else _add(item, events)
        events.append(_END_LIST)
    else:
        events.append(_literal(value))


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
