"""Messages for people, in colour on a terminal."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from constructs_lib.spec.errors import Severity

_COLOURS = {"error": 31, "warning": 33}


def coloured(label: str, severity: Severity, stream: TextIO) -> str:
    if stream.isatty() and not os.environ.get("NO_COLOR"):
        return f"\x1b[1;{_COLOURS[severity]}m{label}\x1b[0m"
    return label


def report(severity: Severity, messages: Iterable[str]) -> None:
    label = coloured(f"{severity}:", severity, sys.stderr)
    for message in messages:
        print(label, message, file=sys.stderr)
