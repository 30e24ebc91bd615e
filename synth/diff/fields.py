"""The differences between two pieces of JSON, a line for each, with no secret in any."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from constructs_lib.checks.rule import some
from constructs_lib.model.config import settings
from constructs_lib.spec.passwords import looks_secret

HIDDEN = "(hidden)"
WIDTH = 120
# The values of these are names, even inside a `secretKeyRef`.
_NAMES = ("name", "key", "secretName", "mountPath", "subPath", "path", "secrets")
_VARIABLE = re.compile(r'"(?:name|key)": ?"([^"]*)"')


def change(what: str, old: str | None, new: str | None) -> str:
    """The line for two values that are ready to show. None is a value that is not set."""
    if old is None:
        return f"+ {what} = {new}"
    if new is None:
        return f"- {what} {HIDDEN}" if old == HIDDEN else f"- {what} (was {old})"
    return f"~ {what}: changed {HIDDEN}" if HIDDEN in (old, new) else f"~ {what}: {old} -> {new}"


def shown(name: str, value: Any, *, hide: bool = False) -> str | None:
    if value is None:
        return None
    is_line = isinstance(value, str) and value.isprintable() and value.strip()
    text: str = value if is_line else json.dumps(value, ensure_ascii=False)
    # A password may follow its flag as the next word of a command.
    words = " ".join(map(str, value)) if isinstance(value, list) else ""
    is_secret = looks_secret("" if name in _NAMES else name, f"{text} {words}")
    # In a list of variables, what gives a password away is another field.
    is_secret |= '"value"' in text and looks_secret(" ".join(_VARIABLE.findall(text)), "")
    if hide or (is_secret and not isinstance(value, bool)):
        return HIDDEN
    return text if len(text) <= WIDTH else f"{text[:WIDTH]}..."


def differences(old: Any, new: Any, path: str = "", name: str = "", *, hide: bool = False) -> Iterator[str]:
    """`name` is what the value goes under, and tells whether it may be a secret."""
    if old == new or (old in (None, []) and new in (None, [])):
        return
    if _opened(old) != _opened(new):
        old, new = _opened(old), _opened(new)
    kinds = {type(each) for each in (old, new) if each is not None}
    if kinds == {dict} and (old or new):
        old, new = old or {}, new or {}
        # All that lies under a name like `passwords` is secret, but a `secretKeyRef` only points at one.
        hide = hide or (looks_secret(name, "") and not {"name", "secretName"} & {*old, *new})
        for key in {**old, **new}:
            inner = old.get("name", new.get("name")) if key == "value" else None
            step = f"{path}.{key}" if path else str(key)
            yield from differences(old.get(key), new.get(key), step, str(inner or key), hide=hide)
    elif kinds == {list} and name not in ("command", "args"):
        yield from _in_lists(old or [], new or [], path, name, hide)
    else:
        yield change(path, shown(name, old, hide=hide), shown(name, new, hide=hide))


def _opened(value: Any) -> Any:
    """Scripts take JSON in a variable, with an INI file inside it. Each would otherwise show as a blob."""
    if not isinstance(value, str) or not value.startswith(("{", "[")):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return {f"[{section}] {name}": each for section, name, each in settings(value)} or value


def _by_name(items: list[Any], key: str) -> dict[str, Any] | None:
    named = {str(item[key]): item for item in items if isinstance(item, dict) and key in item}
    return named if len(named) == len(items) else None


def _in_lists(old: list[Any], new: list[Any], path: str, name: str, hide: bool) -> Iterator[str]:
    key = "mountPath" if name == "volumeMounts" else "name"
    before, after = _by_name(old, key), _by_name(new, key)
    if before is not None and after is not None:
        for each in {**before, **after}:
            one, other, step = before.get(each), after.get(each), f"{path}[{each}]"
            if one and other:
                yield from differences(one, other, step, hide=hide)
            elif "value" in (one or other or ()):
                yield change(step, *(item and shown(each, item["value"], hide=hide) for item in (one, other)))
            else:
                yield f"{'-' if one else '+'} {step}"
        if [each for each in before if each in after] != [each for each in after if each in before]:
            yield f"~ {path}: in another order"
        return
    gone, come = _without(old, new), _without(new, old)
    if not gone and not come:
        yield f"~ {path}: in another order"
    elif len(old) == len(new) and len(gone) == 1 and isinstance(gone[0], dict):
        yield from differences(gone[0], come[0], f"{path}[{new.index(come[0])}]", name, hide=hide)
    else:
        for sign, items in (("-", gone), ("+", come)):
            texts = [shown(name, item, hide=hide) for item in items]
            if any(isinstance(item, dict) for item in items):
                yield from (f"{sign} {path}: {text}" for text in texts)
            elif items:
                yield f"{sign} {path}: {some(texts, 20)}"


def _without(items: list[Any], others: list[Any]) -> list[Any]:
    spare = Counter(json.dumps(each, sort_keys=True) for each in others)
    left = []
    for item in items:
        spare[key := json.dumps(item, sort_keys=True)] -= 1
        if spare[key] < 0:
            left.append(item)
    return left
