"""Rook leaves a pool or client pending, for ever, in a namespace that has no cluster."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule, some
from constructs_lib.model.objects import Model


@rule("no-ceph-cluster", "Give `cloud.ceph.rook` the namespace of the cluster.", "warning")
def check(model: Model) -> Iterator[Fault]:
    homes = sorted({ref.namespace for ref, _ in model.of_kind("CephCluster.ceph.rook.io")})
    for kind in ("CephBlockPool", "CephClient") if homes else ():
        for ref, _ in model.of_kind(f"{kind}.ceph.rook.io"):
            if ref.namespace not in homes:
                yield Fault(ref, f"no CephCluster is in {ref.namespace}, but there is one in {some(homes)}")
