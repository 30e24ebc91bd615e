"""The definitions of the kinds that the operator uses."""

from pathlib import Path
from typing import Any, cast

from constructs_lib.k8s.objects import manifest
from constructs_lib.k8s.types import Manifest
from constructs_lib.spec import source
from constructs_lib.spec.errors import refuse
from constructs_lib.spec.reader import read

BUILT_IN = "built-in"
_CRD = "CustomResourceDefinition"

CEPH_KINDS = (
    "CephBlockPool",
    "CephBlockPoolRadosNamespace",
    "CephBucketNotification",
    "CephBucketTopic",
    "CephCOSIDriver",
    "CephClient",
    "CephCluster",
    "CephFilesystem",
    "CephFilesystemMirror",
    "CephFilesystemSubVolumeGroup",
    "CephNFS",
    "CephNVMeOFGateway",
    "CephObjectRealm",
    "CephObjectStore",
    "CephObjectStoreAccount",
    "CephObjectStoreUser",
    "CephObjectZone",
    "CephObjectZoneGroup",
    "CephRBDMirror",
)
_KINDS = {
    ("ceph.rook.io", "v1"): CEPH_KINDS,
    ("objectbucket.io", "v1alpha1"): ("ObjectBucket", "ObjectBucketClaim"),
    # The CSI operator's. Rook writes these whenever it saves the monitors, and starts none if it cannot.
    ("csi.ceph.io", "v1"): ("CephConnection", "ClientProfile"),
}


def plural(kind: str) -> str:
    return kind.lower() + ("es" if kind.endswith("S") else "s")


def definitions(sources: list[str]) -> list[Manifest]:
    """Those in the files, and with `built-in` ours for the kinds that no file has."""
    found = _built_in() if BUILT_IN in sources else []
    found += [each for path in sources if path != BUILT_IN for each in _in_file(path)]
    return list({each["metadata"]["name"]: each for each in found}.values())


def _built_in() -> list[Manifest]:
    anything = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    served = {"served": True, "storage": True, "schema": anything, "subresources": {"status": {}}}
    found = []
    for (group, version), kinds in _KINDS.items():
        for kind in kinds:
            spec = {
                "group": group,
                "names": {"kind": kind, "plural": plural(kind), "singular": kind.lower()},
                "scope": "Cluster" if kind == "ObjectBucket" else "Namespaced",
                "versions": [{"name": version, **served}],
            }
            found.append(
                manifest("apiextensions.k8s.io/v1", _CRD, f"{plural(kind)}.{group}", "", {}, spec=spec)
            )
    return found


def _in_file(path: str) -> list[Manifest]:
    if not Path(path).is_file():
        raise refuse(f"expected `{BUILT_IN}` or a file, and there is no file {Path(path).absolute()}", "crds")
    documents = [each for each in source.load(Path(path)) if isinstance(each, dict)]
    found = [read(dict[str, Any], each) for each in documents if each.get("kind") == _CRD]
    if not found:
        raise refuse(f"{path} holds no {_CRD}", "crds")
    for each in found:
        if not (
            isinstance(each.get("metadata"), dict) and each["metadata"].get("name") and "apiVersion" in each
        ):
            raise refuse(f"{path} holds a {_CRD} without `apiVersion` or `metadata.name`", "crds")
    return cast(list[Manifest], found)
