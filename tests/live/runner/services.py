"""What kube-proxy and the cluster's DNS make of Services: forwarding rules and names."""

import subprocess
import threading

from tests.live.runner.watch import Watch

# Tests are in no namespace. With this in their search path, a Service's bare name works for them too.
ANY_NAMESPACE = "any.test"


class Services:
    def __init__(self, kube, network):
        self._network = network
        self._lock = threading.Lock()
        self._rules = None
        self.services = Watch(kube, "Service", self._update)
        self.slices = Watch(kube, "EndpointSlice", self._update)
        self.names = {}

    def _update(self):
        with self._lock:
            names, rules = {}, []
            for service in self.services.all():
                slices = self._slices_of(service)
                names |= _names(service, slices)
                rules += _rules(service, slices, self._network.nodes)
            self.names = names
            if rules != self._rules:
                subprocess.run(["nft", "-f", "-"], input=self._table(rules), text=True, check=True)
                self._rules = rules

    def _slices_of(self, service):
        return [
            found
            for found in self.slices.all()
            if found["metadata"]["namespace"] == service["metadata"]["namespace"]
            and found["metadata"].get("labels", {}).get("kubernetes.io/service-name")
            == service["metadata"]["name"]
        ]

    def _table(self, rules):
        table = f"table ip {self._network.bridge}"
        refuse = f"ip daddr {self._network.services} meta l4proto tcp reject with tcp reset"
        return f"""
            {table}
            delete {table}
            {table} {{
                chain services {{ {"".join(f"{rule}; " for rule in rules)} }}
                chain from_pods {{ type nat hook prerouting priority -100; jump services; }}
                chain from_tests {{ type nat hook output priority -100; jump services; }}
                chain replies {{ type nat hook postrouting priority 100; ct status dnat masquerade; }}
                chain refuse_pods {{ type filter hook forward priority 0; {refuse}; }}
                chain refuse_tests {{ type filter hook output priority 0; {refuse}; }}
            }}
        """


def cluster_ip(service):
    address = service["spec"].get("clusterIP")
    return None if address == "None" else address


def _ready(found):
    return [e for e in found.get("endpoints") or [] if e.get("conditions", {}).get("ready", True)]


def _names(service, slices):
    name = service["metadata"]["name"]
    full = f"{name}.{service['metadata']['namespace']}.svc.cluster.local"
    endpoints = [endpoint for found in slices for endpoint in _ready(found)]
    addresses = [cluster_ip(service)] if cluster_ip(service) else [e["addresses"][0] for e in endpoints]
    pods = {f"{e['hostname']}.{full}": e["addresses"] for e in endpoints if "hostname" in e}
    return {full: addresses, f"{name}.{ANY_NAMESPACE}": addresses, **pods}


def _rules(service, slices, nodes):
    for port in service["spec"].get("ports", []) if cluster_ip(service) else []:
        targets = [
            f"{endpoint['addresses'][0]} . {target['port']}"
            for found in slices
            for target in found.get("ports") or []
            if target.get("name", "") == port.get("name", "")
            for endpoint in _ready(found)
        ]
        choices = ", ".join(f"{index} : {target}" for index, target in enumerate(targets))
        for address, number in ((cluster_ip(service), port["port"]), (nodes, port.get("nodePort"))):
            if targets and number:
                match = f"ip daddr {address} {port['protocol'].lower()} dport {number}"
                yield f"{match} dnat ip to numgen inc mod {len(targets)} map {{ {choices} }}"
