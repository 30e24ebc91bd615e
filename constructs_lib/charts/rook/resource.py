"""What Rook's resources have in common."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

from constructs_lib.k8s import resources
from constructs_lib.k8s.components import Positive
from constructs_lib.k8s.names import DnsName, Word
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.resources import Requirements
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.ceph_pools import replicated
from constructs_lib.spec.errors import Problem, within
from constructs_lib.spec.struct import Spec

Option = str | bool | int | float


def as_text(options: Mapping[str, Option]) -> dict[str, str]:
    return {
        name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in options.items()
    }


class DaemonPlacement(TypedDict, total=False):
    """Where a daemon's pods go, with each field as Kubernetes writes it."""

    nodeAffinity: Mapping[str, Any]
    podAffinity: Mapping[str, Any]
    podAntiAffinity: Mapping[str, Any]
    tolerations: list[Mapping[str, Any]]
    topologySpreadConstraints: list[Mapping[str, Any]]


class Extensible(Spec):
    """Settings of which only the usual ones are typed."""

    extra: Mapping[str, Any] = {}
    """Any other fields, as Rook writes them. Mappings merge with the typed fields, and null removes one."""

    def typed(self) -> Json:
        return {}

    def body(self) -> Json:
        return _merged(self.typed(), self.extra)


class Resource(Extensible):
    """An object of the kind that its class is named after."""

    name: DnsName


class WithDaemons(Resource):
    """A resource for which Rook runs pods of one kind."""

    placement: DaemonPlacement = {}
    resources: Requirements = {}

    def pods(self) -> Json:
        with within(self.name, "resources"):
            return present(placement=self.placement, resources=resources.merged({}, self.resources))


class ErasureCode(Spec):
    """Each object is split over `data + coding` failure domains, and survives the loss of `coding`."""

    data: Positive
    coding: Positive

    def problems(self) -> Iterator[Problem]:
        if self.data < 2:
            yield Problem(("data",), "Ceph needs at least 2 data chunks")


class PoolLayout(Extensible):
    """How a pool keeps its data."""

    replicas: Positive | None = None
    """3, unless it has an `erasure_code`."""
    erasure_code: ErasureCode | None = None
    failure_domain: Word = "host"
    """The type of CRUSH bucket that holds no two copies."""
    device_class: Word | None = None
    parameters: Mapping[Word, Option] = {}
    """For `ceph osd pool set`."""

    def problems(self) -> Iterator[Problem]:
        if self.replicas and self.erasure_code:
            yield Problem(("replicas",), "contradicts `erasure_code`; give one of the two")

    def typed(self) -> Json:
        code = self.erasure_code
        return present(
            replicated=None if code else replicated(self.replicas),
            erasureCoded=code and {"dataChunks": code.data, "codingChunks": code.coding},
            failureDomain=self.failure_domain,
            deviceClass=self.device_class,
            parameters=as_text(self.parameters),
        )


def must_replicate(pool: PoolLayout | None, *path: str | int) -> Iterator[Problem]:
    if pool and pool.erasure_code:
        yield Problem((*path, "erasure_code"), "this pool holds metadata, which Ceph can only replicate")


def _merged(base: Json, over: Mapping[str, Any]) -> Json:
    result = dict(base)
    for key, value in over.items():
        old = result.get(key)
        result[key] = (
            _merged(old if isinstance(old, dict) else {}, value) if isinstance(value, dict) else value
        )
    return {key: value for key, value in result.items() if value is not None}
