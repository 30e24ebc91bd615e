"""Cron schedules, as Kubernetes reads them."""

import re

from constructs_lib.spec.errors import refuse

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_FIELDS = ((0, 59, ""), (0, 23, ""), (1, 31, ""), (1, 12, _MONTHS), (0, 6, "sun mon tue wed thu fri sat"))


def cron_fields(schedule: str) -> list[list[int]]:
    """The minutes, hours, days, months and weekdays of a schedule of five fields."""
    return [_values(field, *bounds) for field, bounds in zip(schedule.split(), _FIELDS, strict=True)]


def _values(field: str, least: int, most: int, names: str) -> list[int]:
    values: list[int] = []
    for item in field.split(","):
        numeric = item.lower()
        for number, name in enumerate(names.split(), least):
            numeric = numeric.replace(name, str(number))
        found = re.fullmatch(r"(?:[*?]|(\d{1,9})(?:-(\d{1,9}))?)(?:/0*([1-9]\d{0,8}))?", numeric)
        first, last, step = found.groups() if found else (None, None, None)
        start = int(first or least)
        end = int(last) if last else start if first and not step else most
        if not found or not least <= start <= end <= most:
            raise refuse(f"`{item}` is not a cron field from {least} to {most}", "schedule")
        values += range(start, end + 1, int(step or 1))
    return values
