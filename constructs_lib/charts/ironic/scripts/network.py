"""Create the cleaning network and its subnet in neutron. What exists is left as it is."""

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.api import Admin


def main(settings: Settings) -> None:
    admin, name = Admin(settings), settings["network"]["name"]
    neutron = admin.service("network")
    found = neutron.call("GET", "/v2.0/networks", name=name)["networks"]
    # Any project can take a name, but only an admin can put a network on a physical one.
    physical = "provider:physical_network"
    if len(found) > 1 or (found and found[0].get(physical) != settings["network"][physical]):
        raise Stop(f"another network has the name {name}, by which ironic finds this one; choose another")
    network = (
        found[0]
        if found
        else neutron.call("POST", "/v2.0/networks", {"network": settings["network"]})["network"]
    )
    if not network["subnets"]:
        neutron.call("POST", "/v2.0/subnets", {"subnet": {"network_id": network["id"], **settings["subnet"]}})
    say(f"network {name} is ready")


if __name__ == "__main__":
    run(main)
