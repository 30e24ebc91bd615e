"""Create and update volume types, and lift the quota of the internal tenant. It deletes nothing."""

from typing import Any

from constructs_lib.k8s.scripts.program import Settings, run, say
from constructs_lib.openstack.scripts.api import Admin, Api


def all_types(cinder: Api) -> dict[str, Any]:
    found: dict[str, Any] = {}
    while page := cinder.call("GET", "/types", is_public="None", offset=str(len(found)))["volume_types"]:
        found |= {each["name"]: each for each in page}
    return found


def update(cinder: Api, existing: Settings, wanted: Settings) -> None:
    path = f"/types/{existing['id']}"
    if fields := {key: value for key, value in wanted["fields"].items() if existing[key] != value}:
        cinder.call("PUT", path, {"volume_type": fields})
    if not wanted["extra_specs"].items() <= existing["extra_specs"].items():
        cinder.call("POST", f"{path}/extra_specs", {"extra_specs": wanted["extra_specs"]})


def main(settings: Settings) -> None:
    keystone = Admin(settings)
    cinder = keystone.service("volumev3")
    existing = all_types(cinder)
    for name, wanted in settings["types"].items():
        if name in existing:
            update(cinder, existing[name], wanted)
        else:
            # In one call, so that no volume is made while the type is public or has no backend.
            body = {
                "name": name,
                "description": wanted["fields"].get("description"),
                "os-volume-type-access:is_public": wanted["fields"].get("is_public", True),
                "extra_specs": wanted["extra_specs"],
            }
            cinder.call("POST", "/types", {"volume_type": body})
        say(f"volume type {name} is ready")
    if settings["tenant"]:
        # The cache has limits of its own, and the default quota would end it at ten images.
        project = keystone.ensure("project", settings["tenant"])
        cinder.call("PUT", f"/os-quota-sets/{project['id']}", {"quota_set": {"volumes": -1, "gigabytes": -1}})


if __name__ == "__main__":
    run(main)
