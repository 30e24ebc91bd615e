"""A provisioner that backs each claim with a folder. The real controller manager does the binding."""

import threading

from tests.live.runner.errors import Waiting
from tests.live.runner.watch import Watch

PROVISIONER = "runner.test/folders"


class Storage:
    def __init__(self, kube, folder):
        self._kube = kube
        self._folder = folder
        self._lock = threading.Lock()
        self._users = {}
        self.claims = Watch(kube, "PersistentVolumeClaim", self._provision)
        metadata = {
            "name": "standard",
            "annotations": {"storageclass.kubernetes.io/is-default-class": "true"},
        }
        kube.create({"kind": "StorageClass", "metadata": metadata, "provisioner": PROVISIONER})

    def folder(self, namespace, name):
        """Where a bound claim's files are."""
        claim = self.claims.get(namespace, name)
        if not claim or claim["status"].get("phase") != "Bound":
            raise Waiting(f"claim {name} is not bound")
        return self._folder / claim["spec"]["volumeName"]

    def attach(self, pod, name):
        folder = self.folder(pod.namespace, name)
        shared = {"ReadWriteMany", "ReadOnlyMany"} & {
            *self.claims.get(pod.namespace, name)["spec"]["accessModes"]
        }
        with self._lock:
            users = self._users.setdefault(folder, set())
            if not shared and any(user.node is not pod.node for user in users):
                raise Waiting(f"claim {name} is attached to another Node")
            users.add(pod)
        return folder

    def detach(self, pod):
        with self._lock:
            for users in self._users.values():
                users.discard(pod)

    def _provision(self):
        for claim in self.claims.all():
            metadata, spec = claim["metadata"], claim["spec"]
            folder = self._folder / f"pvc-{metadata['uid']}"
            wanted = metadata.get("annotations", {}).get("volume.kubernetes.io/storage-provisioner")
            if wanted != PROVISIONER or folder.exists():
                continue
            # As on a new ext4 disk: it belongs to root, and is not empty.
            (folder / "lost+found").mkdir(mode=0o700, parents=True)
            volume = {
                "capacity": spec["resources"]["requests"],
                "accessModes": spec["accessModes"],
                "storageClassName": spec["storageClassName"],
                "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
                "hostPath": {"path": str(folder)},
            }
            self._kube.create({"kind": "PersistentVolume", "metadata": {"name": folder.name}, "spec": volume})
