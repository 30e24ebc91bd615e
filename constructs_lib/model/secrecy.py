"""Which values must never be printed."""

import re

_WORDS = (
    r"pas+w|passphrase|pwd|secret|token|credential|cookie|kek|salt|[_.-]pass\b|[_.-]keys?\b|^(?:pass|key)$"
)
_NAME = re.compile(_WORDS, re.IGNORECASE)
_INSIDE = re.compile(
    rf"://[^/@\s]*:\S*@|(?:{_WORDS})\w*[\"']?(?:\s*=|:\s|\s)\s*\S|PRIVATE KEY", re.IGNORECASE
)


def looks_secret(name: str, value: str) -> bool:
    """By the name that a value goes under, or by a password inside it. It errs towards yes."""
    return bool(_NAME.search(name) or _INSIDE.search(value))
