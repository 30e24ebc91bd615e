"""The values that a pod's environment and volumes refer to: ConfigMaps, Secrets and its own fields."""

import base64
import json
import math
import re

from tests.live.runner.errors import Unsupported, Waiting

_UNITS = {"": 1, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30}


def data_of(pod, kind, name, optional):
    """The keys of a ConfigMap or Secret, as bytes."""
    found = pod.kubelet.configs[kind].get(pod.namespace, name)
    if not found:
        if optional:
            return {}
        raise Waiting(f"{kind} {name} not found")
    text, encoded = (
        (found.get("data"), found.get("binaryData")) if kind == "ConfigMap" else ({}, found.get("data"))
    )
    return {key: value.encode() for key, value in (text or {}).items()} | {
        key: base64.b64decode(value or "") for key, value in (encoded or {}).items()
    }


def has_key(data, key, name, optional):
    if key not in data and not optional:
        raise Waiting(f"{name} has no key {key}")
    return key in data


def own_value(pod, source, container=None):
    """The value of a `fieldRef` or `resourceFieldRef`."""
    if "fieldRef" in source:
        return _field(pod, source["fieldRef"]["fieldPath"])
    reference = source["resourceFieldRef"]
    container = next(c for c in pod.containers if c.name == reference.get("containerName", container))
    section, resource = reference["resource"].split(".")
    amount = container.spec["resources"].get(section, {}).get(resource)
    if amount is None:
        raise Unsupported(f"{reference['resource']} of a container that does not set it")
    return str(math.ceil(_quantity(amount) / (_quantity(reference.get("divisor", "1")) or 1)))


def _quantity(text):
    number, unit = re.fullmatch(r"([\d.]+)(\w*)", text).groups()
    return float(number) * _UNITS[unit]


def _field(pod, path):
    if path.startswith("status."):
        return pod.node.address if path.startswith("status.hostIP") else pod.host.address
    section, field, key = re.fullmatch(r"(\w+)\.(\w+)(?:\['(.*)'\])?", path).groups()
    value = pod.manifest[section].get(field, {})
    if key:
        return value.get(key, "")
    if isinstance(value, dict):
        return "\n".join(f"{name}={json.dumps(text)}" for name, text in sorted(value.items()))
    return value
