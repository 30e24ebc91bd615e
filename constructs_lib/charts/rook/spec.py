"""The settings of Rook."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Self

from msgspec.structs import replace

from constructs_lib.charts.rook.cluster import CephCluster
from constructs_lib.charts.rook.crds import BUILT_IN
from constructs_lib.charts.rook.resource import Option, as_text
from constructs_lib.k8s.components import Daemon
from constructs_lib.k8s.names import DnsLabel
from constructs_lib.openstack.cloud import Line
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, repeats, text


class RookOperator(Daemon):
    """The operator. There is one, and it is stopped before the next starts."""

    settings: Mapping[Annotated[str, text("[A-Z][A-Z0-9_]*", "a name such as `ROOK_LOG_LEVEL`")], Option] = {}
    """For the ConfigMap `rook-ceph-operator-config`."""

    def problems(self) -> Iterator[Problem]:
        if self.rollout.strategy == "RollingUpdate":
            yield Problem(("rollout", "strategy"), "two operators would change one cluster at once")


class RookSpec(Spec):
    """Rook's operator and its clusters. With no settings it creates no cluster, and claims no disk."""

    namespace: DnsLabel = "rook-ceph"
    """The operator's."""
    crds: Line | list[Line] = []
    """`built-in`, a file of a Rook release, or a list of these. By default they are installed already."""
    operator: RookOperator = RookOperator()
    clusters: list[CephCluster] = []

    @property
    def crd_sources(self) -> list[str]:
        return [self.crds] if isinstance(self.crds, str) else self.crds

    def relative_to(self, folder: Path) -> Self:
        return replace(
            self, crds=[each if each == BUILT_IN else str(folder / each) for each in self.crd_sources]
        )

    @property
    def cluster_namespaces(self) -> list[str]:
        return [each.namespace or self.namespace for each in self.clusters]

    def problems(self) -> Iterator[Problem]:
        namespaces = self.cluster_namespaces
        yield from repeats(namespaces, "clusters", "namespace")
        if len(set(namespaces)) == len(namespaces):
            folders = [each.folder(name) for each, name in zip(self.clusters, namespaces, strict=True)]
            yield from repeats(folders, "clusters", "`data_folder`")
        only_here = "ROOK_CURRENT_NAMESPACE_ONLY"
        if as_text(self.operator.settings).get(only_here) == "true" and set(namespaces) - {self.namespace}:
            yield Problem(("operator", "settings", only_here), "would hide the clusters in other namespaces")
