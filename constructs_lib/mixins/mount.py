from collections.abc import Iterator, Mapping
from typing import Any

from constructs_lib.k8s.names import AbsolutePath, DnsName, digest
from constructs_lib.k8s.objects import copied, present
from constructs_lib.k8s.parts import volume
from constructs_lib.k8s.types import Json, PodSpec
from constructs_lib.mixins.containers import ContainerMixin
from constructs_lib.mixins.mixin import put
from constructs_lib.spec.errors import Problem, refuse


class Mount(ContainerMixin):
    """Adds a mount with its volume. Another mount at the same path is an error."""

    path: AbsolutePath
    config_map: DnsName | None = None
    secret: DnsName | None = None
    claim: DnsName | None = None
    host_path: AbsolutePath | None = None
    volume: Mapping[str, Any] | None = None
    """Any other source, as Kubernetes spells it: `{emptyDir: {}}`."""
    sub_path: str | None = None
    read_only: bool | None = None
    """By default true, except for `claim` and `volume`."""

    def problems(self) -> Iterator[Problem]:
        if self.sub_path and (self.sub_path.startswith("/") or ".." in self.sub_path.split("/")):
            yield Problem(("sub_path",), "must be a relative path with no `..`")
        if len(self._sources()) != 1:
            yield Problem((), "give exactly one of `config_map`, `secret`, `claim`, `host_path` and `volume`")

    def _sources(self) -> Json:
        return copied(dict(self.volume or {})) | present(
            configMap=present(name=self.config_map),
            secret=present(secretName=self.secret),
            persistentVolumeClaim=present(claimName=self.claim),
            hostPath=present(path=self.host_path),
        )

    def edit_pod(self, pod: PodSpec) -> None:
        source = self._sources()
        read_only = not (self.claim or self.volume) if self.read_only is None else self.read_only
        name = f"mount-{digest([source, self.path])}"
        mount = volume(self.path, source, name=name, read_only=read_only, subPath=self.sub_path or "").mount
        put(pod.setdefault("volumes", []), {"name": name, **source}, "name")
        for each in self.chosen(pod):
            mounts = each.setdefault("volumeMounts", [])
            if any(other["mountPath"] == self.path and other != mount for other in mounts):
                raise refuse(f"the container {each['name']} already mounts something at {self.path}", "path")
            put(mounts, dict(mount), "mountPath")
