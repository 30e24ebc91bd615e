"""Persistent volumes. A claim is an object of its own, so that it can grow, and outlives its chart."""

from collections.abc import Iterator

from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.names import DnsName
from constructs_lib.k8s.objects import manifest, present
from constructs_lib.k8s.parts import Part, volume
from constructs_lib.k8s.resources import MEGABYTE, Size, amount
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec


class Storage(Spec):
    """A persistent volume. Pruning never takes it."""

    size: Size | None = None
    """It can grow later if its class allows that, and never shrink."""
    storage_class: DnsName | None = None
    """By default the cluster's default class. It cannot change later."""
    claim: DnsName | None = None
    """A PersistentVolumeClaim of your own, in place of the chart's."""

    def problems(self) -> Iterator[Problem]:
        if self.size and amount(self.size) < MEGABYTE:
            yield Problem(("size",), f"`{self.size}` is under a megabyte; add a unit, as in `10Gi`")
        if self.claim and (self.size or self.storage_class):
            yield Problem(("claim",), "contradicts `size` and `storage_class`, which are for a new claim")


def persistent(
    chart: Chart, key: str, spec: Storage, name: str, path: str, *, size: str, access: str = "ReadWriteOnce"
) -> Part:
    """Add the claim `name` to a component. Returns its mount, which the chart's user can write to."""
    if not spec.claim:
        body = present(
            accessModes=[access],
            storageClassName=spec.storage_class,
            resources={"requests": {"storage": spec.size or size}},
        )
        labels = chart.labels("storage")
        chart.add(key, manifest("v1", "PersistentVolumeClaim", name, chart.namespace, labels, spec=body))
    owner = {"fsGroup": chart.defaults.user, "fsGroupChangePolicy": "OnRootMismatch"}
    source = {"persistentVolumeClaim": {"claimName": spec.claim or name}}
    return Part(volumes=[volume(path, source)], pod={"securityContext": owner})
