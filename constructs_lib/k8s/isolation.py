"""NetworkPolicies, derived from the Services that each pod names in its config, environment and waits."""

import re
from collections.abc import Sequence

import msgspec

from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.names import PREFIX, VERSION
from constructs_lib.k8s.objects import copied, manifest
from constructs_lib.k8s.pods import pod_template, references
from constructs_lib.k8s.types import Json, Manifest, PodTemplate

USES = PREFIX + "uses-"
"""On a pod, followed by the name of a private Service that it may reach."""


def isolate(rendered: Rendered, private: tuple[str, ...], node_networks: Sequence[str]) -> None:
    """Close each workload's pods to all but the clients of its Services.

    A Service whose name starts with one of `private` admits the pods that name it, and `node_networks`, from
    which pods on the host's network come. Any other admits everyone, to its own ports.
    """
    everything = [each for group in rendered.values() for each in group]
    config = {each["metadata"]["name"]: each for each in everything if each["kind"] == "ConfigMap"}
    services = [each for each in everything if each["kind"] == "Service"]
    for group in rendered.values():
        policies: dict[str, Manifest] = {}
        for workload in group:
            template = pod_template(workload)
            if template and not template["spec"].get("hostNetwork"):
                used = _named_services(template, workload["metadata"]["namespace"], config)
                template["metadata"]["labels"] |= {
                    USES + name: "true" for name in used if name.startswith(private)
                }
                if workload["kind"] not in ("Job", "CronJob"):
                    name = template["spec"]["serviceAccountName"]
                    if name not in policies:
                        policies[name] = _policy(name, workload, services, private, node_networks)
        group += copied(list(policies.values()))


def _named_services(template: PodTemplate, namespace: str, config: dict[str, Manifest]) -> list[str]:
    whole = [each.name for each in references(template["spec"]) if each.kind == "ConfigMap" and not each.keys]
    text = msgspec.json.encode(
        [template["spec"], [config[name].get("data") for name in whole if name in config]]
    ).decode()
    found = re.findall(rf"(?<![a-z0-9-])([a-z0-9-]++)\.{namespace}\.svc|[\",]{namespace}:([a-z0-9-]+)", text)
    return sorted({by_dns or by_wait for by_dns, by_wait in found})


def _policy(
    name: str,
    workload: Manifest,
    services: list[Manifest],
    private: tuple[str, ...],
    node_networks: Sequence[str],
) -> Manifest:
    selector, metadata = workload["spec"]["selector"], workload["metadata"]
    pod_labels = workload["spec"]["template"]["metadata"]["labels"]
    rules: list[Json] = []
    for service in services:
        if service["spec"].get("selector", {"": ""}).items() <= pod_labels.items():
            ports = [
                {"port": each.get("targetPort", each["port"]), "protocol": each.get("protocol", "TCP")}
                for each in service["spec"]["ports"]
            ]
            rules.append({"ports": ports})
            if service["metadata"]["name"].startswith(private):
                clients = {"podSelector": {"matchLabels": {USES + service["metadata"]["name"]: "true"}}}
                rules[-1]["from"] = [clients, *({"ipBlock": {"cidr": each}} for each in node_networks)]
    if workload["kind"] == "StatefulSet":
        rules.append({"from": [{"podSelector": selector}]})
    body = {"podSelector": selector, "policyTypes": ["Ingress"]} | ({"ingress": rules} if rules else {})
    labels = {key: value for key, value in metadata["labels"].items() if key != VERSION}
    return manifest("networking.k8s.io/v1", "NetworkPolicy", name, metadata["namespace"], labels, spec=body)
