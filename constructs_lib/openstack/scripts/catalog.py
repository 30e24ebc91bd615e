"""Enter a service's endpoints in Keystone's catalog, or bring their URLs up to date."""

from contextlib import suppress

from constructs_lib.k8s.scripts.program import Settings, run, say
from constructs_lib.openstack.scripts.api import Admin, Conflict


def register(keystone: Admin, services: list[Settings]) -> None:
    with suppress(Conflict):
        keystone.call("POST", "/regions", {"region": {"id": keystone.region}})
    for wanted in services:
        service = keystone.ensure("service", {"type": wanted["type"]}, name=wanted["name"])
        for interface, url in wanted["urls"].items():
            identity = {"interface": interface, "service_id": service["id"], "region_id": keystone.region}
            endpoint = keystone.ensure("endpoint", identity, url=url)
            if endpoint["url"] != url:
                keystone.call("PATCH", f"/endpoints/{endpoint['id']}", {"endpoint": {"url": url}})
            say(f"{wanted['type']} {interface}: {url}")


def main(settings: Settings) -> None:
    register(Admin(settings), settings["services"])


if __name__ == "__main__":
    run(main)
