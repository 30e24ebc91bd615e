"""Delete the records of control services that are gone. Each pod leaves one, and old ones block upgrades.

A compute service is never deleted, since its servers and its place in placement would go with it.
"""

import sys
from datetime import datetime
from typing import Any

from constructs_lib.k8s.scripts.program import Settings, run, say
from constructs_lib.openstack.scripts.silence import long_silent

REPORTING = ("nova-conductor", "nova-scheduler")


def last_seen(service: Any) -> datetime:
    seen: datetime = service.last_seen_up or service.created_at
    return seen


def gone(services: list[Any]) -> list[Any]:
    kinds = ([each for each in services if each.binary == binary] for binary in REPORTING)
    return [each for kind in kinds for each in long_silent(kind, last_seen)]


def main(_: Settings) -> None:
    from nova import config, context, objects

    # With RPC, since deleting a service sends a notification.
    config.parse_args(sys.argv[:1])
    objects.register_all()
    for service in gone(list(objects.ServiceList.get_all(context.get_admin_context()))):
        service.destroy()
        say(f"deleted {service.binary} on {service.host}")


if __name__ == "__main__":
    run(main)
