"""The pieces from which a chart describes a pod."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import msgspec

from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.names import slug
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.types import EnvVar, Json, Labels, Rule, VolumeMount
from constructs_lib.spec.struct import Spec


class Field(NamedTuple):
    """A field of the pod itself, such as `status.hostIP`."""

    path: str


Environment = Mapping[str, str | SecretRef | Field]


def literal(text: str) -> str:
    """A command's word or a variable's value, safe from the kubelet, which expands `$(NAME)` and `$$`."""
    return text.replace("$", "$$") if "$(" in text or "$$" in text else text


def variable(name: str, value: str | SecretRef | Field) -> EnvVar:
    if isinstance(value, SecretRef):
        return {"name": name, "valueFrom": {"secretKeyRef": {"name": value.secret, "key": value.key}}}
    if isinstance(value, Field):
        return {"name": name, "valueFrom": {"fieldRef": {"fieldPath": value.path}}}
    return {"name": name, "value": literal(value)}


class Volume(NamedTuple):
    """A mount with its volume, so that neither can be forgotten."""

    mount: VolumeMount
    source: Json


def volume(path: str, source: Json, *, name: str = "", read_only: bool = False, **mount: str) -> Volume:
    """`source` at `path`. Containers share a volume by giving the same path, or the same `name`."""
    fields = present(name=name or slug(path.strip("/").replace("/", "-"), 63), mountPath=path, **mount)
    return Volume(fields | ({"readOnly": True} if read_only else {}), source)  # type: ignore[arg-type]


def empty_dir(path: str, *, memory: bool = False, read_only: bool = False) -> Volume:
    return volume(path, {"emptyDir": {"medium": "Memory"} if memory else {}}, read_only=read_only)


def host_path(
    path: str,
    *,
    at: str = "",
    type: str = "DirectoryOrCreate",
    read_only: bool = False,
    propagation: str = "",
) -> Volume:
    source = {"hostPath": present(path=path, type=type)}
    return volume(at or path, source, read_only=read_only, mountPropagation=propagation)


def secret_files(secret: str, path: str) -> Volume:
    return volume(path, {"secret": {"secretName": secret}}, read_only=True)


def config_files(config_map: str, path: str) -> Volume:
    return volume(path, {"configMap": {"name": config_map}}, read_only=True)


class Script(NamedTuple):
    """A module from a `scripts` folder, and its settings. It is shipped with the scripts that it imports."""

    module: str
    settings: Mapping[str, object] = {}
    arguments: Sequence[str] = ()

    @property
    def command(self) -> list[str]:
        return ["python3", "-m", self.module, *self.arguments]


class ServiceWait(NamedTuple):
    """Until a Service of the pod's namespace has an endpoint."""

    name: str


class JobWait(NamedTuple):
    """Until the Jobs with these labels have succeeded."""

    labels: Labels


class PodWait(NamedTuple):
    """Until a pod with these labels is ready on the same node."""

    labels: Labels


Wait = ServiceWait | JobWait | PodWait


class Health(Spec):
    """What the probes test: each is a probe's handler (`httpGet`, `exec`, `tcpSocket`) or a script."""

    ready: Json | Script
    alive: Json | Script | None = None
    """Fails only when a restart would help. None means no liveness probe."""
    period: int = 10
    timeout: int = 10


class Process(Spec):
    """A container. Its root is read-only, and it has no privilege beyond `security`."""

    command: Sequence[str] | Script
    name: str = ""
    """The pod's main container is named after the workload."""
    image: str = ""
    """By default the component's."""
    env: Environment = {}
    volumes: Sequence[Volume] = ()
    ports: Mapping[str, int] = {}
    """TCP ports by name, or UDP where the name ends in `udp`."""
    health: Health | None = None
    security: Json = {}
    """Merged over the restricted security context."""
    pre_stop: Json | Script | None = None
    scripts: Sequence[str] = ()
    """More modules to ship, for a command that starts them itself."""


class Part(Spec):
    """Something that a pod needs, with all that follows from it. Parts add up."""

    waits: Sequence[Wait] = ()
    rules: Sequence[Rule] = ()
    cluster_rules: Sequence[Rule] = ()
    env: Environment = {}
    """For the main container, like `volumes` and `security`."""
    volumes: Sequence[Volume] = ()
    security: Json = {}
    init: Sequence[Process] = ()
    sidecars: Sequence[Process] = ()
    pod: Json = {}
    """Fields of the pod's spec. Lists are joined, and mappings merged."""


class Pod(Spec):
    """What a component runs."""

    key: str
    """The component's field in the chart's spec."""
    main: Process
    parts: Sequence[Part] = ()
    name: str = ""
    """Of the workload and its service account: by default `<chart>-<key>`."""
    label: str = ""
    """The `component` label: by default the key."""
    cpu: str = "100m"
    memory: str = "256Mi"
    grace: int = 30
    nodes: Labels | None = None
    """The node selector: by default the chart's."""
    keep: bool = False
    """Pruning must leave the workload, and what it needs to start again."""


HOST_NETWORK = Part(pod={"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"})
PRIVILEGED: Json = {"privileged": True, "allowPrivilegeEscalation": True, "capabilities": None}
ROOT: Json = {"runAsUser": 0, "runAsGroup": 0, "runAsNonRoot": False}


def capable(*capabilities: str) -> Json:
    """Root, with only these capabilities."""
    return ROOT | {"capabilities": {"drop": ["ALL"], "add": list(capabilities)}}


def as_json(value: object, order: Literal["sorted"] | None = "sorted") -> str:
    return msgspec.json.format(msgspec.json.encode(value, order=order), indent=0).decode()
