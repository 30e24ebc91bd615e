"""The identity of an object."""

from typing import NamedTuple

from constructs_lib.k8s.objects import CLUSTER_SCOPED
from constructs_lib.k8s.types import Manifest


class Ref(NamedTuple):
    kind: str
    namespace: str
    """Empty for an object of the whole cluster."""
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


def is_built_in(api_version: str) -> bool:
    group = api_version.rpartition("/")[0]
    return "." not in group or (group.endswith(".k8s.io") and not group.startswith(("gateway.", "snapshot.")))


def ref_of(manifest: Manifest, default_namespace: str) -> Ref:
    kind, metadata, version = manifest["kind"], manifest["metadata"], manifest["apiVersion"]
    namespace = "" if kind in CLUSTER_SCOPED else metadata.get("namespace") or default_namespace
    # Two operators may each define a `User`, so a custom kind carries its group.
    return Ref(
        kind if is_built_in(version) else f"{kind}.{version.partition('/')[0]}", namespace, metadata["name"]
    )
