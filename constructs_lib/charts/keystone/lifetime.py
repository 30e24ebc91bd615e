"""How many fernet keys outlast every token, given how often they rotate."""

import re
from itertools import pairwise

from constructs_lib.charts.keystone.spec import KeystoneSpec
from constructs_lib.k8s.cron import cron_fields
from constructs_lib.openstack.conf import Layer, merge
from constructs_lib.spec.errors import refuse

SCHEDULE = "0 */12 * * *"
DAY = 86400
SPREAD = 600
"""Seconds in which the kubelets must bring a new key to every pod, before a rotation puts it to use."""


def max_active_keys(spec: KeystoneSpec) -> int:
    conf = merge(spec.conf, spec.api.conf)
    # Services still accept an expired token from each other, to finish a long task.
    lifetime = _number(conf, "token", "expiration", 3600)
    lifetime += _number(conf, "token", "allow_expired_window", 2 * DAY)
    interval = _shortest_interval(spec.fernet_rotate.schedule or SCHEDULE)
    if interval < SPREAD:
        message = f"runs {interval} s apart, but a new key needs {SPREAD} s to reach every pod"
        raise refuse(message, "fernet_rotate", "schedule")
    # Beside the keys of earlier intervals, there are the primary and the staged one.
    needed = -(-lifetime // interval) + 2
    given = _number(conf, "fernet_tokens", "max_active_keys", needed)
    if given < needed:
        message = f"{given} would drop the keys of live tokens; leave it out, or give at least {needed}"
        raise refuse(message, "conf", "fernet_tokens", "max_active_keys")
    return given


def _number(conf: Layer, section: str, option: str, default: int) -> int:
    value = merge({section: {}}, conf)[section].get(option)
    if value is not None and not re.fullmatch("[0-9]+", str(value)):
        raise refuse(
            "must be a whole number, since the number of keys follows from it", "conf", section, option
        )
    return default if value is None else int(str(value))


def _shortest_interval(schedule: str) -> int:
    """In seconds. It takes every day to match, which can only keep more keys than are needed."""
    if schedule.startswith("@"):
        return 3600 if schedule == "@hourly" else DAY
    minutes, hours, *_ = cron_fields(schedule)
    times = sorted({3600 * hour + 60 * minute for hour in hours for minute in minutes})
    return min(later - earlier for earlier, later in pairwise([*times, times[0] + DAY]))
