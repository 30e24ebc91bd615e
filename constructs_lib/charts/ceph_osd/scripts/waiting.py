"""Waiting for proof, up to a deadline."""

import time
from collections.abc import Callable
from typing import TypeVar

from constructs_lib.charts.ceph_osd.scripts.ceph import Failed
from constructs_lib.k8s.scripts.program import Stop, say

T = TypeVar("T")
POLL = 2


class NotYet(Exception):
    """What is still missing."""


def until(attempt: Callable[[], T], timeout: float, otherwise: str) -> T:
    """Repeat `attempt` while it raises `NotYet` or gets no answer from Ceph."""
    deadline = time.monotonic() + timeout
    said = ""
    while True:
        try:
            return attempt()
        except (NotYet, Failed) as reason:
            if time.monotonic() >= deadline:
                raise Stop(f"{otherwise} after {timeout:g} s: {reason}") from None
            if str(reason) != said:
                said = str(reason)
                say(f"waiting: {said}")
        time.sleep(POLL)
