"""Create the site's networks and subnets that are missing. Servers may use the others, so they stay."""

from typing import Any

from constructs_lib.k8s.scripts.program import Settings, run, say
from constructs_lib.openstack.scripts.api import Admin, Api


def ensure(neutron: Api, kind: str, identity: dict[str, str], fields: Settings) -> Any:
    if found := neutron.call("GET", f"/v2.0/{kind}s", **identity)[f"{kind}s"]:
        return found[0]
    given = {name: value for name, value in fields.items() if value not in (None, [])}
    created = neutron.call("POST", f"/v2.0/{kind}s", {kind: identity | given})[kind]
    say(f"{kind} {identity['name']} created")
    return created


def main(settings: Settings) -> None:
    admin = Admin(settings)
    # Any project may have a network of the same name.
    neutron, project = admin.service("network"), admin.login.get_project_id()
    for name, network in settings["networks"].items():
        fields = {
            "router:external": network["external"],
            "shared": network["shared"],
            "mtu": network["mtu"],
            "provider:physical_network": network["provider_network"],
            "provider:network_type": network["provider_network"] and ("vlan" if network["vlan"] else "flat"),
            "provider:segmentation_id": network["vlan"],
        }
        parent = ensure(neutron, "network", {"name": name, "project_id": project}, fields)["id"]
        for subnet_name, subnet in network["subnets"].items():
            fields = {
                "cidr": subnet["cidr"],
                "ip_version": 6 if ":" in subnet["cidr"] else 4,
                "gateway_ip": subnet["gateway"],
                "allocation_pools": subnet["pools"],
                "enable_dhcp": subnet["dhcp"],
                "dns_nameservers": subnet["dns_servers"],
            }
            ensure(neutron, "subnet", {"name": subnet_name, "network_id": parent}, fields)


if __name__ == "__main__":
    run(main)
