"""Create the bridges of provider networks, and attach the host's links without cutting the host off.

A second run changes nothing, and one that follows an interrupted run finishes its work.
"""

import json
from typing import Any

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.programs import call
from constructs_lib.openstack.scripts.vswitch import external_id, quoted, vsctl

UPLINK = "cdk8s-openstack-uplink"


def addresses(*selection: str) -> list[Any]:
    links = json.loads(call("ip", "-json", "address", "show", *selection))
    return [each for link in links for each in link["addr_info"] if each.get("scope") == "global"]


def fixed_addresses(link: str) -> list[str]:
    found = addresses("dev", link)
    if leased := [each["local"] for each in found if each.get("dynamic") and each["family"] == "inet"]:
        raise Stop(
            f"{link} has {leased[0]} from DHCP, and would lose it on a bridge; "
            "give the host a fixed address, or the network a link of its own"
        )
    # The bridge gets its own addresses from IPv6 router advertisements.
    return [f"{each['local']}/{each['prefixlen']}" for each in found if not each.get("dynamic")]


def moved_routes(link: str, bridge: str) -> list[list[str]]:
    """The commands that give the bridge the link's routes, those that lead to gateways first."""
    commands = []
    for family in ("-4", "-6"):
        for line in call("ip", family, "-oneline", "route", "show", "table", "all").splitlines():
            words = [word for word in line.replace("\\", " ").split() if word != "linkdown"]
            if f" dev {link} " in f"{line} " and not {"kernel", "ra", "expires"} & set(words):
                moved = [bridge if word == link else word for word in words]
                commands.append(["ip", family, "route", "replace", *moved])
    return sorted(commands, key=lambda command: "via" in command)


def attach(bridge: str, link: str) -> None:
    own, routes = fixed_addresses(link), moved_routes(link, bridge)
    # Two links to one network would make a loop.
    earlier = external_id(UPLINK, "Bridge", bridge)
    detach = ["--", "--if-exists", "del-port", bridge, earlier] if earlier not in ("", link) else []
    mark = ["--", "set", "Bridge", bridge, f"external_ids:{UPLINK}={quoted(link)}"]
    vsctl("--may-exist", "add-port", bridge, link, *mark, *detach)
    try:
        if (error := vsctl("get", "Interface", link, "error")) != "[]":
            raise Stop(f"{link} cannot join {bridge}: {error}")
        for each in (link, bridge):
            call("ip", "link", "set", "dev", each, "up")
        for address in own:
            call("ip", "address", "replace", address, "dev", bridge, *(["nodad"] if ":" in address else []))
        for command in routes:
            call(*command)
    except Stop:
        if own:
            give_back(bridge, link, own, routes)
        raise
    # Secondary addresses first, since they go with their primary one.
    for address in reversed(own):
        call("ip", "address", "delete", address, "dev", link)
        say(f"{address} moved from {link} to {bridge}")


def give_back(bridge: str, link: str, own: list[str], routes: list[list[str]]) -> None:
    """Undo a move that failed. The link still has its addresses, which work once it has left the bridge."""
    vsctl("del-port", bridge, link)
    for address in own:
        call("ip", "address", "flush", "dev", bridge, "to", address.partition("/")[0])
    for command in routes:
        call(*(link if word == bridge else word for word in command))


def main(settings: Settings) -> None:
    for bridge, link in settings["bridges"].items():
        datapath = f"datapath_type={settings['datapath']}"
        vsctl("--may-exist", "add-br", bridge, "--", "set", "Bridge", bridge, datapath)
        if link:
            attach(bridge, link)


if __name__ == "__main__":
    run(main)
