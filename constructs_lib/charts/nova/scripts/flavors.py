"""Create the flavors that are missing, and add missing properties. Nothing is changed or deleted."""

from constructs_lib.k8s.scripts.program import Settings, run, say
from constructs_lib.openstack.scripts.api import Admin, Api


def all_flavors(nova: Api) -> dict[str, Settings]:
    found: dict[str, Settings] = {}
    after: dict[str, str] = {}
    while page := nova.call("GET", "/flavors/detail", is_public="None", **after)["flavors"]:
        found |= {each["name"]: each for each in page}
        after = {"marker": page[-1]["id"]}
    return found


def main(settings: Settings) -> None:
    # From this version on, a flavor comes with its extra specs.
    nova = Admin(settings).service("compute", {"OpenStack-API-Version": "compute 2.61"})
    existing = all_flavors(nova)
    for name, wanted in settings["flavors"].items():
        size = {key: wanted[key] for key in ("vcpus", "ram", "disk")}
        if not (flavor := existing.get(name)):
            more = {
                "swap": wanted["swap"],
                "OS-FLV-EXT-DATA:ephemeral": wanted["ephemeral"],
                "os-flavor-access:is_public": wanted["public"],
            }
            flavor = nova.call("POST", "/flavors", {"flavor": {"name": name, **size, **more}})["flavor"]
        elif not size.items() <= flavor.items():
            say(f"flavor {name} exists with another size, which nova cannot change; it is left as it is")
            continue
        if missing := {
            key: each for key, each in wanted["properties"].items() if key not in flavor["extra_specs"]
        }:
            nova.call("POST", f"/flavors/{flavor['id']}/os-extra_specs", {"extra_specs": missing})
        say(f"flavor {name} is ready")


if __name__ == "__main__":
    run(main)
