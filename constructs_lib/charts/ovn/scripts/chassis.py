"""Tell ovn-controller about its host, through the switch's database."""

import os
import uuid
from pathlib import Path

from constructs_lib.k8s.scripts import kube
from constructs_lib.k8s.scripts.program import Settings, Stop, run
from constructs_lib.openstack.scripts.bridges import addresses
from constructs_lib.openstack.scripts.configure import fact
from constructs_lib.openstack.scripts.vswitch import external_id, set_keys, vsctl

SYSTEM_ID = Path("/opt/state/system-id")


def system_id(node: Settings) -> str:
    """The chassis's name. Ports are bound to it, so it must outlast the switch's database."""
    name = external_id("system-id") or (SYSTEM_ID.read_text() if SYSTEM_ID.exists() else "")
    name = name or node.get("annotations", {}).get("openstack-helm/ovn-system-id")
    name = name or str(uuid.uuid5(uuid.NAMESPACE_DNS, node["name"]))
    SYSTEM_ID.write_text(name)
    return name


def tunnel_address(network: str | None) -> str:
    if not network:
        return os.environ["HOST_IP"]
    for each in addresses("to", network):
        return str(each["local"])
    raise Stop(f"this host has no address in {network}")


def main(settings: Settings) -> None:
    node = kube.call("GET", f"/api/v1/nodes/{os.environ['NODE_NAME']}")["metadata"]
    options = ["enable-chassis-as-gw"] if settings["gateway_nodes"].items() <= node["labels"].items() else []
    options += [f"availability-zones={':'.join(settings['zones'])}"] if settings["zones"] else []
    names = settings["host_names"]
    found = {
        "system-id": system_id(node),
        "hostname": node["name"] if names == "node" else fact({"fact": names}),
        "ovn-encap-ip": tunnel_address(settings["tunnel_network"]),
        "ovn-cms-options": ",".join(options),
    }
    set_keys("external_ids", found | settings["external_ids"])
    # neutron's Open vSwitch agent, if the host had one, left its bridge without the OpenFlow that OVN needs.
    vsctl("--if-exists", "clear", "Bridge", "br-int", "protocols", "controller")


if __name__ == "__main__":
    run(main)
