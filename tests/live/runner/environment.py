"""A container's environment and command, by the kubelet's rules."""

import os
import re

from tests.live.runner.errors import Unsupported
from tests.live.runner.services import cluster_ip
from tests.live.runner.sources import data_of, has_key, own_value


def expand(text, variables):
    """`$(NAME)` becomes its value if it has one, and `$$` becomes `$`."""
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda m: "$" if m[1] is None else variables.get(m[1], m[0]), text)


def variables_of(pod, container):
    variables = _service_links(pod)
    for source in container.get("envFrom", []):
        kind, ref = (
            ("Secret", source["secretRef"])
            if "secretRef" in source
            else ("ConfigMap", source["configMapRef"])
        )
        for key, value in data_of(pod, kind, ref["name"], ref.get("optional")).items():
            variables[source.get("prefix", "") + key] = os.fsdecode(value)
    for entry in container.get("env", []):
        if "valueFrom" not in entry:
            variables[entry["name"]] = expand(entry.get("value", ""), variables)
        elif (value := _referenced(pod, container, entry["valueFrom"])) is not None:
            variables[entry["name"]] = value
    return variables


def command_of(container, image, variables):
    command, args = (
        [expand(word, variables) for word in container.get(key, [])] for key in ("command", "args")
    )
    if not command and not image.entrypoint:
        raise Unsupported(f"{container['name']} needs a command: the runner lacks its image's entrypoint")
    return [*(command or image.entrypoint), *args]


def _referenced(pod, container, source):
    for key, kind in (("secretKeyRef", "Secret"), ("configMapKeyRef", "ConfigMap")):
        if ref := source.get(key):
            data = data_of(pod, kind, ref["name"], ref.get("optional"))
            found = has_key(data, ref["key"], ref["name"], ref.get("optional"))
            return os.fsdecode(data[ref["key"]]) if found else None
    return own_value(pod, source, container["name"])


def _service_links(pod):
    """Variables such as RABBITMQ_PORT=tcp://..., which some programs mistake for their own settings."""
    variables = {}
    for service in pod.kubelet.services.services.all():
        namespace, name = service["metadata"]["namespace"], service["metadata"]["name"]
        linked = namespace == pod.namespace and pod.spec["enableServiceLinks"]
        if (address := cluster_ip(service)) and (linked or (namespace, name) == ("default", "kubernetes")):
            prefix, port = name.upper().replace("-", "_"), service["spec"]["ports"][0]
            variables[f"{prefix}_SERVICE_HOST"] = address
            variables[f"{prefix}_SERVICE_PORT"] = str(port["port"])
            variables[f"{prefix}_PORT"] = f"{port['protocol'].lower()}://{address}:{port['port']}"
    return variables
