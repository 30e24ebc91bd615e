"""An object that runs pods, and the questions that it answers."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import normpath
from typing import TYPE_CHECKING, NamedTuple, cast, get_args

import msgspec

from constructs_lib.k8s.names import COMPONENT, INSTANCE, plain_name
from constructs_lib.k8s.pods import REPLICATED, Reference, containers
from constructs_lib.k8s.types import Container, Effect, Json, Labels, Manifest, PodSpec, PodTemplate
from constructs_lib.model import late
from constructs_lib.model.by_name import ByName, not_found
from constructs_lib.model.config import Conf, parsed, service_reading
from constructs_lib.model.placement import Nodes, Placement
from constructs_lib.model.ref import Ref
from constructs_lib.model.references import needed, sources
from constructs_lib.model.rights import Request, allows
from constructs_lib.model.waits import Wait, declared_waits
from constructs_lib.spec.errors import closest, not_among

if TYPE_CHECKING:
    from constructs_lib.model.objects import Model

TOKEN_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"


class File(NamedTuple):
    path: str
    holder: Ref
    key: str


class Workload:
    def __init__(self, model: "Model", ref: Ref, manifest: Manifest, template: PodTemplate) -> None:
        self.model = model
        self.ref = ref
        self.manifest = manifest
        self.template = template
        self.pod: PodSpec = template["spec"]
        self.kind, self.namespace = ref.kind, ref.namespace
        self.labels: Labels = template.get("metadata", {}).get("labels", {})
        """The labels of its pods."""
        self.containers: list[Container] = self.pod["containers"]
        self.init_containers: list[Container] = self.pod.get("initContainers", [])
        self.all_containers = containers(self.pod)
        self.placement = Placement(self.pod, daemon=ref.kind == "DaemonSet")

    def __repr__(self) -> str:
        return f"<{self.ref}>"

    @property
    def name(self) -> str:
        """Its name, without the hash if it is a Job."""
        return plain_name(self.manifest)

    @property
    def chart(self) -> str:
        return self._label(INSTANCE, "release_group", "application") or self.namespace

    @property
    def component(self) -> str:
        return self._label(COMPONENT, "component") or self.name

    def _label(self, *keys: str) -> str | None:
        labels = self.labels | self.manifest["metadata"].get("labels", {})
        return next((labels[key] for key in keys if key in labels), None)

    @property
    def replicas(self) -> int | None:
        """The fewest pods that it keeps, by its autoscaler if it has one. None if it has no such number."""
        if self.kind not in REPLICATED:
            return None
        return self.model.autoscaled.get(self.ref, self.manifest["spec"].get("replicas", 1))

    @property
    def images(self) -> list[str]:
        """The images of all its containers, init containers included, once each."""
        return list(dict.fromkeys(each["image"] for each in self.all_containers if "image" in each))

    def container(self, name: str) -> Container:
        return ByName(f"container of {self.ref}", {each["name"]: each for each in self.all_containers})[name]

    @property
    def env(self) -> dict[str, str]:
        """The variables that its first container is given as plain text."""
        variables = self.containers[0].get("env", ()) if self.containers else ()
        plain = {each["name"]: each.get("value", "") for each in variables if "valueFrom" not in each}
        return ByName(f"plain variable of {self.ref}", plain)

    @cached_property
    def settings(self) -> Json:
        """What one of this library's scripts is told, if the first container runs one."""
        try:
            return msgspec.json.decode(self.env.get("SETTINGS", "{}"), type=Json)
        except msgspec.DecodeError:
            return {}

    @cached_property
    def references(self) -> list[Reference]:
        """The objects without which its pods cannot start."""
        return list(needed(self.pod))

    @cached_property
    def mounted(self) -> list[File]:
        """The files that its containers get from ConfigMaps and Secrets among the manifests."""
        return list(self._mounted())

    def _mounted(self) -> Iterator[File]:
        volumes = {volume["name"]: sources(volume) for volume in self.pod.get("volumes", ())}
        for container in self.all_containers:
            for mount in container.get("volumeMounts", ()):
                part = normpath(mount.get("subPath", ""))
                for source in volumes.get(mount["name"], ()):
                    holder = Ref(source.kind, self.namespace, source.name)
                    held = self.model.files(holder)
                    for path, key in source.items.items() or zip(held, held, strict=True):
                        if key in held and (part == "." or f"{path}/".startswith(f"{part}/")):
                            rest = path if part == "." else path.removeprefix(part)
                            yield File(normpath(f"{mount['mountPath']}/{rest}"), holder, key)

    @cached_property
    def files(self) -> dict[str, str]:
        """The text of each mounted file, by its path in the container."""
        texts = {file.path: self.model.files(file.holder)[file.key] for file in self.mounted}
        return ByName(f"file of {self.ref}", texts)

    @cached_property
    def conf_files(self) -> dict[Ref, str]:
        """Where its oslo config is, with the name of a file in each."""
        return {file.holder: file.key for file in self.mounted if service_reading(file.key)}

    @cached_property
    def conf(self) -> Conf:
        """The options of its OpenStack service, merged from the files that it mounts, or else Ceph's.

        A value that the pod takes from a Secret reads `<key password of Secret nova-db>`.
        """
        # A service reads `<service>.conf` before the rest.
        mounted = sorted(self.mounted, key=lambda file: (".d/" in file.path, len(file.path)))
        texts = {file.key: self.model.files(file.holder)[file.key] for file in mounted}
        # Keystone reads `keystone.<domain>.conf` for one domain alone.
        oslo = [(key, text) for key, text in texts.items() if service_reading(key) and key.count(".") == 1]
        ceph = texts.get("ceph.conf") or self.settings.get("conf", "")
        return parsed(oslo or [("ceph.conf", str(ceph))], late.Recipe.of(texts.get(late.FILE)).values())

    def ini(self, key: str) -> Conf:
        """The options of any one mounted INI file, named by its key in the ConfigMap or Secret."""
        holders = ByName(f"file of {self.ref}", {file.key: file.holder for file in self.mounted})
        return parsed([(key, self.model.files(holders[key])[key])])

    def tolerates(self, key: str, value: str | None = None, effect: str | None = None) -> bool:
        """Whether its pods tolerate a taint. Without a value or an effect, any will do."""
        if effect not in (None, *get_args(Effect)):
            raise ValueError(not_among(str(effect), get_args(Effect), "effect"))
        if re.search("[=:]", key):
            raise ValueError(
                f"`{key}` is not a taint's key; give its value and effect as arguments of their own"
            )
        return self.placement.tolerates(key, value, effect)

    def runs_on(self, nodes: Iterable[Manifest | Json] | Manifest | Json) -> list[str]:
        """The names of those nodes that would accept its pod if they were empty."""
        given = Nodes([nodes] if isinstance(nodes, dict) else cast(Iterable[Json], nodes))
        return [node.name for node in given.all if not self.placement.refusal(node)]

    @cached_property
    def waits(self) -> list[Wait]:
        """What it waits for through kubernetes-entrypoint, and the Secrets that a Job must first create."""
        used = (Ref(each.kind, self.namespace, each.name) for each in self.references)
        secrets = (Wait(*ref) for ref in used if self.model.generated.get(ref))
        return list(dict.fromkeys((*declared_waits(self.pod, self.namespace), *secrets)))

    def waits_for(self, name: str) -> bool:
        """Whether it waits for the Service or Secret of this name, or for this Job or workload.

        A misspelling of one that it does wait for is refused, since a test that it does not could never fail.
        """
        names = {wait.name for wait in self.waits if wait.name}
        names.update(each.name for wait in self.waits for each in self.model.providers(wait))
        if name not in names and name not in self.model.named and closest(name, names, 0.9):
            raise not_found("object", name, sorted(names))
        return name in names

    @property
    def account(self) -> Ref:
        fields: Json = dict(self.pod)
        name = fields.get("serviceAccountName") or fields.get("serviceAccount") or "default"
        return Ref("ServiceAccount", self.namespace, name)

    @property
    def has_token(self) -> bool:
        """Whether the token of its service account reaches any of its containers."""
        account = self.model.objects.get(self.account)
        default = account.get("automountServiceAccountToken", True) if account else True
        return self.pod.get("automountServiceAccountToken", default) or any(
            normpath(mount["mountPath"]) in (TOKEN_FOLDER, TOKEN_FOLDER.removeprefix("/var"))
            for container in self.all_containers
            for mount in container.get("volumeMounts", ())
        )

    def can(self, verb: str, resource: str, *, name: str = "", namespace: str | None = None) -> bool:
        """Whether RBAC lets its service account do this, as `kubectl auth can-i` would answer.

        `resource` reads as for kubectl: `pods`, `pods/exec`, `cephclusters.ceph.rook.io`. The namespace
        is its own unless given; `""` asks about all at once.
        """
        request = Request.of(verb, resource, self.namespace if namespace is None else namespace, name)
        answer = self.may(request)
        if answer is None:
            roles = ", ".join(
                str(each.role) for each in self.model.rights.of(self.account) if each.rules is None
            )
            raise LookupError(f"whether {self.ref} may {request} depends on {roles}, outside these manifests")
        return answer

    def may(self, request: Request) -> bool | None:
        """Whether RBAC allows it. None if that depends on a role that is not among the manifests."""
        return allows(self.model.rights.of(self.account), request)
