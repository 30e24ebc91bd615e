"""Delete the records of control services that are gone. Each pod leaves one, and old ones block upgrades.

A compute service is never deleted, since its servers and its place in placement would go with it.
"""

import sys
from datetime import datetime, timedelta
from typing import Any

from constructs_lib.k8s.scripts.program import Settings, run, say

SILENCE = timedelta(minutes=30)
REPORTING = ("nova-conductor", "nova-scheduler")


def last_seen(service: Any) -> datetime:
    seen: datetime = service.last_seen_up or service.created_at
    return seen


def gone(services: list[Any]) -> list[Any]:
    """Those that fell silent long before another of their kind reported.

    Going by the clock instead would take running services too, after the database had been away.
    """
    result = []
    for binary in REPORTING:
        own = [each for each in services if each.binary == binary]
        result += [each for each in own if max(map(last_seen, own)) - last_seen(each) > SILENCE]
    return result


def main(_: Settings) -> None:
    from nova import config, context, objects

    config.parse_args(sys.argv[:1], init_rpc=False)
    objects.register_all()
    for service in gone(list(objects.ServiceList.get_all(context.get_admin_context()))):
        service.destroy()
        say(f"deleted {service.binary} on {service.host}")


if __name__ == "__main__":
    run(main)
