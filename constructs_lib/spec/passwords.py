"""Telling passwords from other text: to refuse them in a spec, and to keep them out of messages."""

import re

from constructs_lib.spec.scalars import BOOLEANS

REFUSAL = "a password cannot be written here; name a Secret: `{secret: NAME, key: KEY}`"

_PASSWORD = "password|passwd|passphrase|sst_auth"
_SERVICE_SECRET = f"{_PASSWORD}|secret|secret_key|api_?key|api_token|kek"
_INSIDE = r"://[^/\s:@]*:\S+@|[?&;]password=|-----BEGIN [A-Z ]*PRIVATE KEY"
_SUSPECT = (
    r"pas+w|passphrase|pwd|secret|token|credential|cookie|kek|salt|keyring"
    r"|(?:\b|_)(?:pass|pw)\b|[_.-]keys?\b|^key$"
)
_SUSPECT_INSIDE = rf"(?i)://[^/@\s]*:\S*@|(?:{_SUSPECT})\w*[\"']?(?:\s*=|:\s|\s)\s*\S|PRIVATE KEY"


def holds_password(text: str) -> bool:
    """Whether there is a URL with a password in it, or a private key."""
    return ("://" in text or "-----" in text) and bool(re.search(_INSIDE, text))


def is_password(name: object, value: object) -> bool:
    """By the name that it goes under, or by what is inside it. A switch such as `inject_password` is none."""
    if not isinstance(value, str) or value.lower() in ("", "0", "1", *BOOLEANS):
        return False
    return _ends_in(_PASSWORD, str(name)) or holds_password(value)


def is_secret_setting(name: str, value: str) -> bool:
    """The same for a service's setting. Elsewhere, a name that ends in `secret` is that of a Secret."""
    if "://" in value and not _ends_in(_PASSWORD, name):
        return holds_password(value)
    return _ends_in(_SERVICE_SECRET, name) and value.lower() not in ("", "true", "false")


def looks_secret(name: str, value: str) -> bool:
    """Whether a value must not be printed. It errs towards yes."""
    return bool(re.search(f"(?i){_SUSPECT}", name) or re.search(_SUSPECT_INSIDE, value))


def _ends_in(words: str, name: str) -> bool:
    return bool(re.search(f"(?i)(^|[_.-])({words})$", name))
