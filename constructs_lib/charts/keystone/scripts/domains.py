"""Create the site's domains, before the API starts."""

import uuid

import keystone.conf
from keystone import exception
from keystone.common import sql
from keystone.server import backends

from constructs_lib.k8s.scripts.program import Settings, run, say


def main(settings: Settings) -> None:
    keystone.conf.configure()
    sql.initialize()
    keystone.conf.CONF([], project="keystone")
    resources = backends.load_backends()["resource_api"]
    for name in settings["names"]:
        identity = uuid.uuid4().hex
        try:
            resources.create_domain(identity, {"id": identity, "name": name, "enabled": True})
        except exception.Conflict:
            say(f"domain {name} exists")
        else:
            say(f"domain {name} created")


if __name__ == "__main__":
    run(main)
