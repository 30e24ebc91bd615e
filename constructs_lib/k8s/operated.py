"""Pods that an operator runs, reached through the `placement` and image fields of its resources."""

from typing import Any, NamedTuple

from constructs_lib.k8s.objects import copied
from constructs_lib.k8s.types import Json, Labels, Manifest

ROOK = "ceph.rook.io/v1"


class Placement(NamedTuple):
    """A mapping that holds `tolerations`, `nodeAffinity` and `podAntiAffinity`, and may not exist yet."""

    owner: Json
    path: tuple[str, ...]
    replicas: Labels | None = None
    """The labels of its pods, if they are replicas of each other."""
    inherits: "Placement | None" = None
    """Its tolerations are added to that one's, and each affinity that it has replaces that one's."""

    def get(self) -> Json:
        found = self.owner
        for step in self.path:
            found = found.get(step) or {}
        return found

    def edit(self) -> Json:
        found = self.owner
        for step in self.path:
            found[step] = found = found.get(step) or {}
        return found

    def own(self, field: str) -> Any:
        """An affinity to edit. It starts as the inherited one, which it is about to replace."""
        fields = self.edit()
        if fields.get(field) is None:
            fields[field] = copied(self.inherits and self.inherits.get().get(field)) or {}
        return fields[field]


# By kind: the path in its spec, its pods' `app`, and the label in which they have its name.
_DAEMONS = {
    "CephFilesystem": (("metadataServer", "placement"), "rook-ceph-mds", "rook_file_system"),
    "CephObjectStore": (("gateway", "placement"), "rook-ceph-rgw", "rook_object_store"),
    "CephNFS": (("server", "placement"), "rook-ceph-nfs", "ceph_nfs"),
    "CephRBDMirror": (("placement",), "rook-ceph-rbd-mirror", None),
    "CephFilesystemMirror": (("placement",), "rook-ceph-fs-mirror", None),
}
_IMAGES = {"CephCluster": "cephVersion", "CephNFS": "server"}
ACCOUNTS = tuple(
    f"rook-ceph-{each}" for each in ("cmd-reporter", "default", "mgr", "nvmeof", "osd", "purge-osd", "rgw")
)
"""The service accounts of a cluster's pods, through which alone they get pull secrets."""


def placements(manifest: Manifest) -> list[Placement]:
    """Every placement that has a say over the resource's pods. Other objects have none."""
    kind, spec = manifest["kind"], manifest.get("spec") if manifest["apiVersion"] == ROOK else None
    if spec and kind in _DAEMONS:
        path, app, label = _DAEMONS[kind]
        return [
            Placement(spec, path, {"app": app} | ({label: manifest["metadata"]["name"]} if label else {}))
        ]
    if spec and kind == "CephCluster" and not (spec.get("external") or {}).get("enable"):
        return _of_cluster(spec)
    return []


def _of_cluster(spec: Json) -> list[Placement]:
    storage, everything = spec.get("storage") or {}, Placement(spec, ("placement", "all"))
    for_osds = None if storage.get("onlyApplyOSDPlacement") else everything
    found = [
        everything,
        *(
            Placement(spec, ("placement", each), {"app": f"rook-ceph-{each}"}, everything)
            for each in ("mon", "mgr")
        ),
        *(Placement(spec, ("placement", each), None, for_osds) for each in ("osd", "prepareosd")),
    ]
    # Each of these takes the place of another placement, but only once it exists.
    optional = [Placement(spec, ("placement", "arbiter"), {"app": "rook-ceph-mon"})]
    for devices in storage.get("storageClassDeviceSets") or ():
        found.append(Placement(devices, ("placement",), None, for_osds))
        optional.append(Placement(devices, ("preparePlacement",), None, for_osds))
    return found + [each for each in optional if each.get()]


def image_holder(manifest: Manifest) -> Json | None:
    """The part of a resource that has an `image`."""
    field = _IMAGES.get(manifest["kind"]) if manifest["apiVersion"] == ROOK else None
    holder = field and manifest.get("spec", {}).get(field)
    return holder if isinstance(holder, dict) and holder.get("image") else None
