"""Create a service's virtual host and user on RabbitMQ, or bring the user's password up to date."""

import base64
import json
import os
import urllib.error
import urllib.request

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.passwords import checked
from constructs_lib.openstack.scripts.trust import context

RIGHTS = {"configure": ".*", "write": ".*", "read": ".*"}


def main(settings: Settings) -> None:
    user, vhosts = settings["user"], settings["vhosts"]
    admin = base64.b64encode(f"{os.environ['ADMIN_USER']}:{os.environ['ADMIN_PASSWORD']}".encode()).decode()
    headers = {"Authorization": f"Basic {admin}", "Content-Type": "application/json"}
    if user == os.environ["ADMIN_USER"]:
        raise Stop(
            f"{user} is RabbitMQ's admin, and would lose that role; give the service a user of its own"
        )
    for path, body in {
        **{f"vhosts/{vhost}": {} for vhost in vhosts},
        f"users/{user}": {
            "password": checked("PASSWORD", settings["origin"], settings["forbidden"]),
            "tags": "",
        },
        **{f"permissions/{vhost}/{user}": RIGHTS for vhost in vhosts},
    }.items():
        url = f"{settings['url'].rstrip('/')}/api/{path}"
        request = urllib.request.Request(url, json.dumps(body).encode(), headers, method="PUT")
        try:
            urllib.request.urlopen(request, timeout=120, context=context()).close()
        except urllib.error.URLError as error:
            raise Stop(f"PUT {url}: {error}") from None
    for vhost in vhosts:
        say(f"virtual host {vhost} is ready for {user}")


if __name__ == "__main__":
    run(main)
