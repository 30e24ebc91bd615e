"""A pod's volumes, as folders that its containers mount."""

import os
import shutil
import stat
import tempfile
from pathlib import Path, PurePosixPath

from tests.live.runner.environment import expand
from tests.live.runner.errors import Unsupported, Waiting
from tests.live.runner.sandbox import Mount
from tests.live.runner.sources import data_of, has_key, own_value

_FROM_API = {"configMap", "secret", "downwardAPI", "projected"}
_HOST_TYPES = {
    "Directory": Path.is_dir,
    "File": Path.is_file,
    "Socket": Path.is_socket,
    "CharDevice": Path.is_char_device,
    "BlockDevice": Path.is_block_device,
}


class Volumes:
    def __init__(self, pod):
        self._pod = pod
        self._group = pod.spec["securityContext"].get("fsGroup")
        self._folders = {}
        self._read_only = set()
        self._written = {}
        self._tokens = {}

    def sync(self):
        """Set up what is not there yet, and bring the files that come from the API up to date."""
        for volume in self._pod.spec.get("volumes", []):
            name, (kind,) = volume["name"], volume.keys() - {"name"}
            if kind in _FROM_API:
                self._write(name, self._files(kind, volume[kind], volume[kind]["defaultMode"]))
            elif name not in self._folders:
                self._folders[name] = self._set_up(name, kind, volume[kind])
            if kind in _FROM_API or volume[kind].get("readOnly"):
                self._read_only.add(name)

    def mounts(self, container, variables):
        if container.get("volumeDevices"):
            raise Unsupported("volumeDevices")
        for mount in container.get("volumeMounts", []):
            folder = self._folders[mount["name"]]
            source = folder / (mount.get("subPath") or expand(mount.get("subPathExpr", ""), variables))
            if not source.exists():
                source.mkdir(parents=True, exist_ok=True)
                source.chmod(folder.stat().st_mode)
            read_only = mount.get("readOnly", False) or mount["name"] in self._read_only
            yield Mount(source.resolve(), mount["mountPath"], read_only)

    def _set_up(self, name, kind, source):
        if kind == "hostPath":
            return self._host_path(source["path"], source.get("type"))
        if kind == "emptyDir":
            folder = self._new_folder(name)
        elif kind in ("persistentVolumeClaim", "ephemeral"):
            claim = source.get("claimName", f"{self._pod.name}-{name}")
            folder = self._pod.kubelet.storage.attach(self._pod, claim)
        else:
            raise Unsupported(f"volumes of type {kind}")
        if not source.get("readOnly"):
            self._give_to_group(folder, 0o660)
        return folder

    def _new_folder(self, name):
        folder = self._pod.folder / "volumes" / name
        folder.mkdir(parents=True)
        folder.chmod(0o777)
        return folder

    def _host_path(self, path, kind):
        local = self._pod.node.root / path.lstrip("/")
        if not local.exists():
            if kind in (None, "", "DirectoryOrCreate"):
                local.mkdir(parents=True, exist_ok=True)
            elif kind == "FileOrCreate" and local.parent.is_dir():
                local.touch()
        if kind and not _HOST_TYPES[kind.removesuffix("OrCreate")](local):
            raise Waiting(f"hostPath {path} is not a {kind} on {self._pod.node.name}")
        return local

    def _give_to_group(self, folder, bits):
        for path in [folder, *folder.rglob("*")] if self._group is not None else []:
            if not path.is_symlink():
                os.chown(path, -1, self._group)
                path.chmod(path.stat().st_mode | bits | (stat.S_ISGID | 0o110 if path.is_dir() else 0))

    def _files(self, kind, source, mode):
        """Each file's path, content and mode."""
        if kind == "projected":
            parts = (self._files(*next(iter(part.items())), mode) for part in source["sources"])
            return {path: file for part in parts for path, file in part.items()}
        if kind == "serviceAccountToken":
            return {source["path"]: (self._token(source), mode)}
        if kind == "downwardAPI":
            return {
                i["path"]: (own_value(self._pod, i).encode(), i.get("mode", mode)) for i in source["items"]
            }
        name, optional = source.get("secretName") or source["name"], source.get("optional")
        data = data_of(self._pod, {"configMap": "ConfigMap", "secret": "Secret"}[kind], name, optional)
        items = source.get("items") or [{"key": key, "path": key} for key in data]
        present = (item for item in items if has_key(data, item["key"], name, optional))
        return {item["path"]: (data[item["key"]], item.get("mode", mode)) for item in present}

    def _token(self, source):
        pod, audience = self._pod, source.get("audience")
        if audience not in self._tokens:
            self._tokens[audience] = pod.kubelet.kube.token(
                pod.spec["serviceAccountName"],
                pod.namespace,
                audiences=[audience] if audience else [],
                expirationSeconds=source["expirationSeconds"],
                boundObjectRef={"apiVersion": "v1", "kind": "Pod", "name": pod.name, "uid": pod.uid},
            ).encode()
        return self._tokens[audience]

    def _write(self, name, files):
        """Swap in a whole new set of files by renaming the link `..data`, as the kubelet does."""
        if self._written.get(name) == files:
            return
        folder = self._folders.get(name) or self._folders.setdefault(name, self._new_folder(name))
        version = Path(tempfile.mkdtemp(prefix="..", dir=folder))
        version.chmod(0o755)
        for path, (content, mode) in files.items():
            (version / path).parent.mkdir(parents=True, exist_ok=True)
            (version / path).write_bytes(content)
            (version / path).chmod(mode)
        self._give_to_group(version, 0o440)
        previous = (folder / "..data").resolve()
        (folder / "..data_tmp").symlink_to(version.name)
        (folder / "..data_tmp").rename(folder / "..data")
        old, new = (
            {PurePosixPath(path).parts[0] for path in paths} for paths in (self._written.get(name, ()), files)
        )
        for top in old - new:
            (folder / top).unlink()
        for top in new - old:
            (folder / top).symlink_to(f"..data/{top}")
        if name in self._written:
            shutil.rmtree(previous)
        self._make_mount_points(name)
        self._written[name] = files

    def _make_mount_points(self, name):
        """A runtime cannot make them inside a read-only volume, so the kubelet does."""
        for container in self._pod.containers:
            mounts = [
                (m["name"], PurePosixPath(m["mountPath"])) for m in container.spec.get("volumeMounts", [])
            ]
            for outer in (path for volume, path in mounts if volume == name):
                for inner in (path for _, path in mounts if outer in path.parents):
                    point = self._folders[name] / inner.relative_to(outer)
                    if not point.exists():
                        point.mkdir(parents=True)
