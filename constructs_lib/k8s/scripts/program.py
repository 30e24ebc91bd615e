"""How every pod script starts and stops."""

import json
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

Settings = dict[str, Any]


class Stop(Exception):
    """A reason to stop that an operator can act on. It never holds a secret."""


def say(message: str) -> None:
    print(message, flush=True)


def run(main: Callable[[Settings], None]) -> None:
    """Call `main` with the JSON in $SETTINGS. `Stop` and SIGTERM end it with no traceback."""
    # A container's first process ignores every signal for which it has no handler.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        main(json.loads(os.environ.get("SETTINGS", "{}")))
    except Stop as stop:
        sys.exit(f"error: {stop}")
