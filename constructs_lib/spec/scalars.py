"""What a scalar without quotes means, where no field gives it a type."""

import re
from collections.abc import Callable
from typing import Any

from constructs_lib.spec.source import Plain

BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,30})(\.\d{1,30})?", re.ASCII)
_OCTAL = re.compile(r"0[0-7]{1,20}")


def number(text: str) -> int | float | str:
    """A decimal number, or else the text."""
    found = _NUMBER.fullmatch(text)
    return str(text) if not found else float(text) if found[2] else int(text)


def lossless(text: str) -> object:
    """A boolean, or a number if JSON writes it back as it was typed: `0154` and `1.10` stay text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    value = number(text)
    return value if str(value) == text else str(text)


def kubernetes(text: str) -> object:
    """What the writer of a manifest means: `True` is a boolean, and `0644` is a file mode."""
    if text.lower() in BOOLEANS:
        return BOOLEANS[text.lower()]
    return int(text, 8) if _OCTAL.fullmatch(text) else number(text)


def resolved(value: Any, scalar: Callable[[str], object] = kubernetes) -> Any:
    """A loaded document as plain data."""
    if isinstance(value, dict):
        return {key: resolved(item, scalar) for key, item in value.items()}
    if isinstance(value, list):
        return [resolved(item, scalar) for item in value]
    return scalar(value) if type(value) is Plain else value
