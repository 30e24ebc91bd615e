"""Names and labels: their syntax, and the keys that this library sets."""

import hashlib
import re
from functools import lru_cache
from typing import Annotated

import msgspec

from constructs_lib.k8s.types import Labels, Manifest
from constructs_lib.spec.struct import text

PREFIX = "cdk8s-openstack.io/"
CONFIG_HASH = PREFIX + "config-hash"
"""On a pod template: a hash of the config that the pod reads."""
JOB = PREFIX + "job"
"""On a Job: its name without the hash."""
VERSION = PREFIX + "version"
"""On a workload: a hash of the chart's image. Pods wait for a Job by this and `JOB`."""
OVERRIDE = PREFIX + "override"
"""In the selector of a DaemonSet: the override that it serves."""
PRUNE = PREFIX + "prune"
"""On every object that pruning may delete: the cloud's namespace."""
CREATES = PREFIX + "creates-secrets"
"""On a Job: the Secrets that it creates, joined by commas."""
CREATES_CONFIG = PREFIX + "creates-config-map"
"""On a workload: a ConfigMap that it creates."""
GENERATED = PREFIX + "generated"
"""On a Secret that a Job created: the chart that asked for it."""

INSTANCE = "app.kubernetes.io/instance"
COMPONENT = "app.kubernetes.io/component"
HOSTNAME = "kubernetes.io/hostname"

LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
DOMAIN = rf"{LABEL}(?:\.{LABEL})*"
_WORD = "[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_WORD_RULE = "up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end"

DnsLabel = Annotated[str, text(LABEL, "a name of up to 63 lower-case letters, digits and `-`", 63)]
DnsName = Annotated[str, text(DOMAIN, "a name of lower-case letters, digits, `-` and `.`", 253)]
Word = Annotated[str, text(_WORD, f"a name of {_WORD_RULE}")]
LabelKey = Annotated[str, text(f"(?:{DOMAIN}/)?{_WORD}", f"a key: an optional `domain/`, and {_WORD_RULE}")]
LabelValue = Annotated[str, text(f"(?:{_WORD})?", f"a label value: {_WORD_RULE}")]
Host = Annotated[
    str, text(r"[-\w.]+|[0-9a-fA-F.]*:[0-9a-fA-F.]*:[0-9a-fA-F:.]*", "a host name or an address")
]
Image = Annotated[str, text(r"[a-zA-Z0-9\[][-\w.:/@\[\]]*", "an image, such as `registry/name:tag`")]
Port = Annotated[int, msgspec.Meta(ge=1, le=65535)]
Network = Annotated[
    str,
    text(
        r"((25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(25[0-5]|2[0-4]\d|1?\d?\d)/(3[0-2]|[12]?\d)"
        r"|[0-9a-fA-F]*:[0-9a-fA-F:]+/(12[0-8]|1[01]\d|\d?\d)",
        "a network, such as `192.0.2.0/24`",
    ),
]
AbsolutePath = Annotated[str, text(r"/[^\x00-\x1f]*", "an absolute path")]


def digest(value: object, length: int = 10) -> str:
    """A hash of any JSON value, whatever the order of its keys."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:length]


@lru_cache(maxsize=256)
def slug(name: str, limit: int = 30) -> str:
    """A user's name as part of an object's name. One that had to change gets a hash, so none collide."""
    clean = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")
    if clean == name and len(name) <= limit:
        return name
    return f"{clean[: limit - 7].rstrip('-')}-{digest(name, 6)}".lstrip("-")


def selector_labels(application: str, component: str, release: str) -> Labels:
    """OpenStack-Helm's selector. A selector cannot change, so taking over a workload needs exactly these."""
    return {
        "app.kubernetes.io/name": application,
        COMPONENT: component,
        INSTANCE: release,
        "application": application,
        "component": component,
        "release_group": release,
    }


def plain_name(manifest: Manifest) -> str:
    """An object's name, and a Job's without its hash."""
    metadata = manifest["metadata"]
    labels = (metadata.get("labels") or {}) if manifest["kind"] == "Job" else {}
    return labels.get(JOB) or metadata.get("name", "")


def address(host: str, port: int) -> str:
    """`host:port`, with brackets around an IPv6 address."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
