"""The settings of the Kubernetes scheduler."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Annotated, Any

from constructs_lib.k8s.components import Count, Daemon, Positive
from constructs_lib.k8s.names import DnsName, Image, Port, Word
from constructs_lib.k8s.resources import Requirements
from constructs_lib.openstack.cloud import Url
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, repeats, text

Folder = Annotated[str, text(r"(/\w[-\w.]*)+", "the absolute path of a folder")]


class SchedulerProfile(Spec):
    """A set of plugins, which a pod chooses by its `schedulerName`."""

    name: DnsName = "default-scheduler"
    plugins: Mapping[str, Any] = {}
    """By extension point, as Kubernetes writes them: `{score: {disabled: [{name: ImageLocality}]}}`."""
    plugin_args: Mapping[Word, Mapping[str, Any]] = {}
    """The arguments of each plugin."""


class SchedulerAnchor(Daemon):
    """The DaemonSet that writes the scheduler's files, on nodes labelled `kubernetes-scheduler=enabled`."""

    manifests_folder: Folder = "/etc/kubernetes/manifests"
    """The kubelet's `staticPodPath`."""
    files_folder: Folder = "/etc/kubernetes/scheduler"
    """Where the host keeps the scheduler's config and certificates."""
    period: Positive = 5
    """Seconds between looks at the files and the scheduler."""
    timeout: Positive = 180
    """Seconds that a changed scheduler has to become healthy, before the last good one is put back."""
    adopt: bool = False
    """Replace a scheduler that something else installed, such as kubeadm. A copy of its manifest is kept."""
    remove_on_stop: bool = False
    """Remove the host's scheduler whenever its anchor stops, even for an update. It is for uninstalling."""

    def problems(self) -> Iterator[Problem]:
        if PurePosixPath(self.files_folder).is_relative_to(self.manifests_folder):
            yield Problem(("files_folder",), "must be outside `manifests_folder`, which the kubelet reads")


class KubernetesSchedulerSpec(Spec):
    """kube-scheduler, as a static pod."""

    image: Image = "registry.k8s.io/kube-scheduler:v1.34.3"
    """1.31 or later: of the API server's minor version, or the one before."""
    secret: DnsName = "kubernetes-scheduler-tls"
    """A Secret in `kube-system`: `tls.crt` and `tls.key` of `system:kube-scheduler`, and `ca.crt`."""
    api_server: Url | None = None
    """By default the address of the `kubernetes` Service."""
    port: Port = 10259
    """For probes and metrics, on the host's loopback address."""
    log_level: Count = 2
    feature_gates: Mapping[Word, bool] = {}
    resources: Requirements = {}
    """Requests and limits of the scheduler itself."""
    profiles: list[SchedulerProfile] = []
    """By default Kubernetes' own."""
    config: Mapping[str, Any] = {}
    """Other fields of the `KubeSchedulerConfiguration`, as Kubernetes writes them."""
    release_name: Word | None = None
    """The Helm release that is taken over, which is part of the anchor's selector."""
    anchor: SchedulerAnchor = SchedulerAnchor()

    def problems(self) -> Iterator[Problem]:
        names = [each.name for each in self.profiles]
        yield from repeats(names, "profiles", "name")
        if names and "default-scheduler" not in names:
            message = "needs one named `default-scheduler`, or no ordinary pod is placed, not even the anchor"
            yield Problem(("profiles",), message)
        if self.api_server and not self.api_server.startswith("https://"):
            yield Problem(("api_server",), "must be an https URL, since the scheduler logs in by certificate")
        for key in sorted(self.config.keys() & {"apiVersion", "kind", "profiles"}):
            yield Problem(("config", key), "is set by the chart; profiles go in `profiles`")
        connection = self.config.get("clientConnection", {})
        if not isinstance(connection, dict) or "kubeconfig" in connection:
            yield Problem(("config", "clientConnection"), "expected a mapping without `kubeconfig`")
        if self.config.get("delayCacheUntilActive"):
            message = "a scheduler that is not the leader would never be ready, and so be rolled back"
            yield Problem(("config", "delayCacheUntilActive"), message)
