"""Where OSDs sit in the CRUSH map."""

from typing import Any


class Tree:
    """The output of `ceph osd tree`."""

    def __init__(self, tree: Any) -> None:
        self.nodes: dict[int, Any] = {node["id"]: node for node in tree["nodes"]}
        self.parents: dict[int, int] = {}
        for node in tree["nodes"]:
            for child in node.get("children", []):
                self.parents.setdefault(child, node["id"])

    def location(self, item: int) -> dict[str, str]:
        """The buckets above an OSD or bucket, by type, widest first."""
        if item not in self.parents:
            return {}
        parent = self.nodes[self.parents[item]]
        return {**self.location(parent["id"]), parent["type"]: parent["name"]}

    def steps(self, osd: int, domain_type: str) -> list[str]:
        """An OSD's failure domain (else its host), then each smaller unit that holds it."""
        location = {**self.location(osd), "osd": str(osd)}
        widest = next(kind for kind in (domain_type, "host", "osd") if kind in location)
        units = [f"osd.{name}" if kind == "osd" else f"{kind} {name}" for kind, name in location.items()]
        return units[list(location).index(widest) :]

    def host_bucket(self, node_name: str) -> str:
        """The bucket of a Kubernetes node. A second bucket for one machine could get two replicas."""
        hosts = {node["name"] for node in self.nodes.values() if node["type"] == "host"}
        spellings = (node_name, node_name.replace(".", "-"), node_name.partition(".")[0])
        return next((name for name in spellings if name in hosts), node_name)

    def destroyed(self, host: str, device_class: str | None) -> list[int]:
        """The ids that wait for a new disk in a host."""
        return sorted(
            item
            for item, node in self.nodes.items()
            if node.get("status") == "destroyed"
            and self.location(item).get("host") == host
            and device_class in (None, node.get("device_class", device_class))
        )
