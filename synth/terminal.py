"""Messages on standard error."""

import os
import sys
from collections.abc import Iterable
from typing import Literal

_COLOURS = {"error": 31, "warning": 33}


def report(severity: Literal["error", "warning"], messages: Iterable[str]) -> None:
    label = f"{severity}:"
    if sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        label = f"\x1b[1;{_COLOURS[severity]}m{label}\x1b[0m"
    for message in messages:
        print(label, message, file=sys.stderr)
