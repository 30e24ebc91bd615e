"""Telling which records of a service belong to pods that are gone."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

T = TypeVar("T")
SILENCE = timedelta(minutes=30)


def long_silent(records: list[T], last_seen: Callable[[T], datetime]) -> list[T]:
    """Those that fell silent long before another reported.

    Going by the clock instead would take running services too, after the database had been away.
    """
    return [each for each in records if max(map(last_seen, records)) - last_seen(each) > SILENCE]
