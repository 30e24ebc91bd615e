"""What the users of a host's Open vSwitch share: its sockets, and the bridges of provider networks."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from constructs_lib.k8s.names import Word
from constructs_lib.k8s.parts import Part, PodWait, Process, Script, as_json, capable, host_path
from constructs_lib.openstack.conf import Scalar
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, text

Interface = Annotated[str, text(r"[A-Za-z0-9][-A-Za-z0-9_.]{0,14}", "an interface name of up to 15 bytes")]
Datapath = Literal["system", "netdev"]
Keys = Mapping[Word, Scalar | None]
"""A map in the switch's database. None removes a key."""

SOCKETS = host_path("/run/openvswitch")
DATABASE = "unix:/run/openvswitch/db.sock"
SWITCH_NODES = {"openvswitch": "enabled"}
SWITCH_RUNNING = Part(waits=[PodWait({"application": "openvswitch", "component": "server"})])


class Bridge(Spec):
    """The bridge through which a host reaches a provider network."""

    name: Interface
    interface: Interface | None = None
    """The host's link to the network. It joins the bridge, which takes over its addresses and routes."""


Bridges = Mapping[Word, Bridge]


def default_bridges() -> Bridges:
    return {"external": Bridge(name="br-ex")}


def bridge_problems(bridges: Bridges | None) -> Iterator[Problem]:
    """Of a field `bridges`. Two networks on one bridge or link would be one network."""
    owners = {"br-int": "guests' ports", "br-tun": "tunnels"}
    for network, bridge in (bridges or {}).items():
        for field, name in (("name", bridge.name), ("interface", bridge.interface)):
            if name in owners:
                yield Problem(("bridges", network, field), f"`{name}` is already used for {owners[name]}")
            elif name:
                owners[name] = f"the network `{network}`"


def key_texts(*layers: Keys) -> dict[str, str]:
    """Later layers win."""
    merged = {key: value for layer in layers for key, value in layer.items()}
    return {
        key: each if isinstance(each, str) else as_json(each)
        for key, each in merged.items()
        if each is not None
    }


def mappings(bridges: Bridges) -> str:
    return ",".join(f"{network}:{bridge.name}" for network, bridge in bridges.items())


def with_bridges(bridges: Mapping[str, Bridge], datapath: Datapath) -> Part:
    """Creates the bridges before the pod starts."""
    links = {bridge.name: bridge.interface for bridge in bridges.values()}
    create = Process(
        name="bridges",
        command=Script("constructs_lib.openstack.scripts.bridges", {"bridges": links, "datapath": datapath}),
        volumes=[SOCKETS],
        security=capable("NET_ADMIN", "DAC_OVERRIDE"),
    )
    return Part(init=[create] if links else [])
