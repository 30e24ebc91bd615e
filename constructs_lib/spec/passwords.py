"""Telling a password that was written into a spec, where it must be neither used nor shown."""

import re

from constructs_lib.spec.scalars import BOOLEANS

REFUSAL = "a password cannot be written here; name a Secret: `{secret: NAME, key: KEY}`"
_NAME = r"(?i)([\w.-]*[_.-])?(password|passwd|passphrase|sst_auth)"
_INSIDE = r"://[^/\s:@]*:\S+@|[?&;]password=|-----BEGIN [A-Z ]*PRIVATE KEY"


def holds_password(text: str) -> bool:
    """Whether there is a URL with a password in it, or a private key."""
    return ("://" in text or "-----" in text) and bool(re.search(_INSIDE, text))


def is_password(name: object, value: object) -> bool:
    """By the name that it goes under, or by what is inside it. A switch such as `inject_password` is none."""
    if not isinstance(value, str) or value.lower() in ("", "0", "1", *BOOLEANS):
        return False
    return bool(re.fullmatch(_NAME, str(name))) or holds_password(value)
