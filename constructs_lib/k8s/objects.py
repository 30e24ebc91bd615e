"""Objects of any kind: their scope, and whether pruning may delete them."""

from typing import Any, TypeVar, cast

import msgspec

from constructs_lib.k8s.names import PRUNE
from constructs_lib.k8s.types import Labels, Manifest, Metadata

T = TypeVar("T")

CLUSTER_SCOPED = frozenset(
    {
        "APIService",
        "CSIDriver",
        "ClusterIssuer",
        "ClusterRole",
        "ClusterRoleBinding",
        "CustomResourceDefinition",
        "GatewayClass",
        "IngressClass",
        "MutatingWebhookConfiguration",
        "Namespace",
        "Node",
        "PersistentVolume",
        "PriorityClass",
        "RuntimeClass",
        "StorageClass",
        "ValidatingAdmissionPolicy",
        "ValidatingAdmissionPolicyBinding",
        "ValidatingWebhookConfiguration",
        "VolumeSnapshotClass",
    }
)
ALWAYS_KEPT = frozenset(
    {"CustomResourceDefinition", "Namespace", "PersistentVolume", "PersistentVolumeClaim", "Secret"}
)
SYNC_OPTIONS = "argocd.argoproj.io/sync-options"
KEEP = {
    SYNC_OPTIONS: "Prune=false,Delete=false",
    "kustomize.toolkit.fluxcd.io/prune": "disabled",
}
"""Argo CD's and Flux's marks against pruning. kubectl goes by the `PRUNE` label instead."""


def manifest(api_version: str, kind: str, name: str, namespace: str, labels: Labels, **body: Any) -> Manifest:
    """An object. One of a cluster-scoped kind gets no namespace."""
    metadata: Metadata = {"name": name}
    if namespace and kind not in CLUSTER_SCOPED:
        metadata["namespace"] = namespace
    if labels:
        metadata["labels"] = dict(labels)
    return cast(Manifest, {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body})


def mark(target: Manifest, cloud: str, *, keep: bool = False) -> Manifest:
    """Mark an object as one that pruning may take, or as one that it must leave."""
    metadata = target["metadata"]
    if keep or target["kind"] in ALWAYS_KEPT:
        metadata["annotations"] = KEEP | metadata.get("annotations", {})
    else:
        metadata["labels"] = metadata.get("labels", {}) | {PRUNE: cloud}
    return target


def is_kept(target: Manifest) -> bool:
    return "Prune=false" in (target["metadata"].get("annotations") or {}).get(SYNC_OPTIONS, "")


def replace_content(target: Manifest, content: Manifest) -> None:
    """Give an object the result of a patch."""
    cast(dict[str, Any], target).clear()
    target.update(content)


def copied(value: T) -> T:
    """A deep copy of JSON data, in which no two places share a part."""
    return cast(T, msgspec.json.decode(msgspec.json.encode(value)))


def present(**fields: Any) -> dict[str, Any]:
    """The fields that have a value. Zero and False are values; None and empty collections are not."""
    return {name: value for name, value in fields.items() if value or value == 0}
