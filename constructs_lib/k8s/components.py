"""The settings of a chart's components. An unset field means the chart's default."""

from collections.abc import Iterator, Mapping
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from constructs_lib.k8s.cron import cron_fields
from constructs_lib.k8s.names import DnsName, Image, LabelKey, LabelValue, Word
from constructs_lib.k8s.resources import Requirements
from constructs_lib.spec.errors import Problem, SpecError
from constructs_lib.spec.struct import Spec, text

Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Positive = Annotated[int, Meta(ge=1, le=2**31 - 1)]
CountOrShare = Count | Annotated[str, text(r"(\d|[1-9]\d|100)%", "a percentage")]
PullPolicy = Literal["Always", "IfNotPresent", "Never"]
NodeLabels = Mapping[LabelKey, LabelValue]
_CRON_FIELD = r"[-\w*/,?]+"
Schedule = Annotated[
    str,
    text(
        rf"{_CRON_FIELD}( +{_CRON_FIELD}){{4}}|@(yearly|annually|monthly|weekly|daily|midnight|hourly)",
        "a cron schedule of five fields, such as `0 3 * * *`",
    ),
]


class SecretRef(Spec):
    """A value that the pod takes from a Secret in its own namespace."""

    holds_secret: ClassVar[bool] = True

    secret: DnsName
    """The Secret's name."""
    key: Annotated[str, text(r"[-.\w]+", "a key of letters, digits, `-`, `_` and `.`")] = "password"
    """The key in it."""

    @property
    def origin(self) -> str:
        """How a pod's error names it."""
        return f"key {self.key} of Secret {self.secret}"


class Rollout(Spec):
    """How old pods make way for new ones."""

    strategy: Literal["RollingUpdate", "Recreate", "OnDelete"] | None = None
    """`Recreate` is for Deployments, and `OnDelete` for DaemonSets and StatefulSets."""
    max_unavailable: CountOrShare | None = None
    """Pods that may be missing during a rolling update: 0 for a Deployment, 1 for a DaemonSet."""
    max_surge: CountOrShare | None = None
    """Extra pods of a Deployment during a rolling update: 1."""
    min_ready_seconds: Count | None = None
    """How long a new pod must be ready before the next is replaced."""


class Probe(Spec):
    """The timing of one probe. What it tests is up to the chart."""

    enabled: bool = True
    initial_delay: Count | None = None
    """Seconds before the first test."""
    period: Positive | None = None
    """Seconds between tests."""
    timeout: Positive | None = None
    """Seconds that a test may take."""
    failures: Positive | None = None
    """Failed tests in a row that fail the probe."""


class Probes(Spec):
    """The probes of the main container."""

    startup: Probe = Probe()
    readiness: Probe = Probe()
    liveness: Probe = Probe()


class Autoscale(Spec):
    """A HorizontalPodAutoscaler that follows the use of CPU."""

    min: Positive = 2
    max: Positive
    cpu_percent: Positive = 80
    """The target, as a share of the CPU request."""

    def problems(self) -> Iterator[Problem]:
        if self.max < self.min:
            yield Problem(("max",), f"{self.max} is below `min`, which is {self.min}")


class Exposure(Spec):
    """How a Service is reached."""

    type: Literal["ClusterIP", "NodePort", "LoadBalancer"] | None = None
    """`ClusterIP`, or `NodePort` when a `node_port` is given."""
    node_port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    """The port on every node."""
    local_traffic: bool = False
    """Keep the client's address, by sending outside traffic only to pods on the node that it reaches."""

    def problems(self) -> Iterator[Problem]:
        if self.type == "ClusterIP" and self.node_port:
            yield Problem(("node_port",), "a `ClusterIP` Service has no node port; use `NodePort`")
        if self.local_traffic and self.type in (None, "ClusterIP") and not self.node_port:
            yield Problem(("local_traffic",), "needs a `NodePort` or `LoadBalancer` Service")


class Workload(Spec):
    """What every component has."""

    enabled: bool = True
    """False leaves the component out, and nothing waits for it."""
    image: Image | None = None
    """Replaces the chart's image."""
    pull_policy: PullPolicy | None = None
    """Replaces the cloud's pull policy."""
    resources: Requirements = {}
    """Requests and limits of the main container, merged by resource over the chart's."""
    node_selector: NodeLabels | None = None
    """Replaces the chart's node labels. Empty means any node."""


class Job(Workload):
    """A set-up Job. It gets a new name when it changes, and retries until it succeeds."""


class CronJob(Workload):
    """A Job on a schedule. Two runs never overlap."""

    schedule: Schedule | None = None
    """When it runs, in UTC."""

    def problems(self) -> Iterator[Problem]:
        try:
            if self.schedule and not self.schedule.startswith("@"):
                cron_fields(self.schedule)
        except SpecError as error:
            yield from error.problems


class Daemon(Workload):
    """A component that keeps running."""

    rollout: Rollout = Rollout()
    revision_history: Count = 3
    """Earlier versions that Kubernetes keeps."""
    probes: Probes = Probes()
    grace_period: Count | None = None
    """Seconds that a pod has to finish its work when it is stopped."""


class Replicated(Daemon):
    """A Deployment."""

    replicas: Count | None = None
    """2, where the software allows it."""
    autoscale: Autoscale | None = None
    """Let Kubernetes choose the number of replicas."""

    def problems(self) -> Iterator[Problem]:
        if self.autoscale and self.replicas is not None:
            yield Problem(("replicas",), "contradicts `autoscale`; give one of the two")


def overlapping(spec: Replicated, key: str, reason: str) -> Iterator[Problem]:
    """For a component that must be a single pod: each setting with which two could run at once."""
    for path, several in {
        ("replicas",): (spec.replicas or 0) > 1,
        ("autoscale",): spec.autoscale is not None,
        ("rollout", "strategy"): spec.rollout.strategy == "RollingUpdate",
    }.items():
        if several:
            yield Problem((key, *path), reason)


class NodeGroup(Spec):
    """Some of a DaemonSet's nodes. A node goes to the entry with its host, else the last with its labels."""

    name: Word
    """Part of the DaemonSet's name."""
    hosts: list[Word] = []
    """Values of the label `kubernetes.io/hostname`. Changing them restarts pods, so prefer `labels`."""
    labels: NodeLabels = {}
    """Nodes that have all of these labels."""

    def problems(self) -> Iterator[Problem]:
        if bool(self.hosts) == bool(self.labels):
            yield Problem((), "choose the nodes by `hosts` or by `labels`: exactly one of the two")
        if self.name == "default":
            yield Problem(("name",), "`default` is the name of the DaemonSet for all other nodes")
