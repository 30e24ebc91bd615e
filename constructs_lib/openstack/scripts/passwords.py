"""Passwords from the environment, refused where a service could not use them."""

import os
import re

from constructs_lib.k8s.scripts.program import Stop


def checked(variable: str, origin: str, forbidden: str = "") -> str:
    """A one-line value. `forbidden` is the inside of a character class."""
    value = os.environ[variable]
    if not value:
        raise Stop(f"{origin} is empty")
    if found := re.search(rf"[\r\n]|[{forbidden or chr(0)}]", value):
        raise Stop(f"{origin} holds the character {found[0]!r}, which this service cannot take")
    return value
