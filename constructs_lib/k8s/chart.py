"""A chart while it is rendered: its objects by component, and the pod templates in them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from constructs_lib.k8s import rbac, resources, shipping
from constructs_lib.k8s.components import Daemon, Probes, SecretRef, Workload
from constructs_lib.k8s.containers import container, scripts_of
from constructs_lib.k8s.names import VERSION, digest, selector_labels
from constructs_lib.k8s.objects import manifest, mark, present
from constructs_lib.k8s.parts import Part, Pod, Process, empty_dir
from constructs_lib.k8s.types import Json, Labels, Manifest
from constructs_lib.k8s.waits import waiting
from constructs_lib.spec.errors import within

Rendered = dict[str, list[Manifest]]
"""A chart's objects by the key of their component. Those of the whole chart are under ''."""

_DEFAULT_PROBES = Probes()
_TMP = empty_dir("/tmp")


class Defaults(NamedTuple):
    """What a chart's objects have unless they say otherwise."""

    namespace: str
    cloud: str
    """The value of the label by which kubectl prunes."""
    release_name: str
    application: str
    image: str
    wait_image: str
    python_image: str
    pull_policy: str
    user: int
    nodes: Labels


class Chart:
    """Collects objects. The functions of `workloads` add the usual ones."""

    def __init__(self, name: str, defaults: Defaults) -> None:
        self.name, self.defaults, self.namespace = name, defaults, defaults.namespace
        self.generated: dict[str, str] = {}
        self._objects: Rendered = {"": []}
        self._accounts: set[str] = set()
        self._scripts: set[str] = set()
        self._keep_scripts = False
        self.version = {VERSION: digest(defaults.image)}

    def name_of(self, pod: Pod) -> str:
        return pod.name or f"{self.name}-{pod.key.replace('_', '-')}"

    def labels(self, component: str) -> Labels:
        return selector_labels(self.defaults.application, component, self.defaults.release_name)

    def labels_of(self, pod: Pod) -> Labels:
        return self.labels(pod.label or pod.key.replace("_", "-"))

    def node_selector(self, spec: Workload, pod: Pod) -> Labels:
        choices = (spec.node_selector, pod.nodes, self.defaults.nodes)
        return dict(next(each for each in choices if each is not None))

    def add(self, key: str, target: Manifest, *, keep: bool = False) -> Manifest:
        """Add an object to a component, marked for or against pruning."""
        self._objects.setdefault(key, []).append(mark(target, self.defaults.cloud, keep=keep))
        return target

    def add_for(self, pod: Pod, api_version: str, kind: str, name: str = "", **body: Any) -> Manifest:
        """Add an object that belongs to a pod, and has its name unless another is given."""
        target = manifest(
            api_version, kind, name or self.name_of(pod), self.namespace, self.labels_of(pod), **body
        )
        return self.add(pod.key, target, keep=pod.keep)

    def credential(self, given: SecretRef | None, name: str, kind: str = "password") -> SecretRef:
        """The user's Secret, or else one named `name` that the chart's `credentials` Job creates once."""
        if given is None:
            self.generated[name] = kind
        return given or SecretRef(secret=name)

    def executable(self, script: str, names: list[str]) -> Json:
        """Ship a shell script. Returns the source of a volume that holds it under each of these names."""
        self._scripts.add(script)
        return shipping.executable(f"{self.name}-scripts", script, names)

    def template(self, spec: Workload, pod: Pod, labels: Mapping[str, str] = {}) -> Json:
        """The pod template. The first for a component also adds its service account and rights."""
        waits = [each for part in pod.parts for each in part.waits]
        parts = [waiting(waits, self.namespace, self.defaults.wait_image), *pod.parts]
        has_rights = self._account(pod, parts)
        main = replace(
            pod.main,
            name=pod.main.name or self.name_of(pod),
            image=spec.image or pod.main.image,
            env=_merged([part.env for part in parts], pod.main.env),
            volumes=[*(each for part in parts for each in part.volumes), *pod.main.volumes],
            security=_merged([part.security for part in parts], pod.main.security),
        )
        init = list({each.name: each for part in parts for each in part.init}.values())
        sidecars = [each for part in parts for each in part.sidecars]
        modules = frozenset[str]().union(*map(scripts_of, (*init, main, *sidecars)))
        self._scripts |= modules
        self._keep_scripts |= pod.keep and bool(modules)
        scripts = shipping.mounted(f"{self.name}-scripts", modules)
        with within(pod.key, "resources"):
            needs = resources.merged({"requests": {"cpu": pod.cpu, "memory": pod.memory}}, spec.resources)
        volumes: dict[str, Json] = {}

        def build(process: Process, needs: Json = resources.SMALL, probes: Probes = _DEFAULT_PROBES) -> Json:
            own = [*process.volumes, *([scripts] if scripts_of(process) else [])]
            mounts = {each.mount["mountPath"]: each for each in (_TMP, *own)}.values()
            volumes.update(
                {each.mount["name"]: {"name": each.mount["name"], **each.source} for each in mounts}
            )
            image, pull_policy = (
                spec.image or self.defaults.image,
                spec.pull_policy or self.defaults.pull_policy,
            )
            built = container(process, image, pull_policy, needs, probes)
            return built | {"volumeMounts": [each.mount for each in mounts]}

        daemon = spec if isinstance(spec, Daemon) else Daemon()
        fields = present(
            serviceAccountName=self.name_of(pod),
            automountServiceAccountToken=has_rights,
            enableServiceLinks=False,
            terminationGracePeriodSeconds=pod.grace if daemon.grace_period is None else daemon.grace_period,
            securityContext={
                "runAsNonRoot": self.defaults.user != 0,
                "runAsUser": self.defaults.user,
                "runAsGroup": self.defaults.user,
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            nodeSelector=self.node_selector(spec, pod),
        )
        for part in parts:
            for name, value in part.pod.items():
                old = fields.get(name)
                fields[name] = (
                    old + value if isinstance(old, list) else old | value if isinstance(old, dict) else value
                )
        # Init containers run before the main one, so giving them its resources reserves nothing more.
        fields |= present(
            initContainers=[build(each, needs) for each in init],
            containers=[build(main, needs, daemon.probes), *map(build, sidecars)],
        )
        # One with no source is a claim that a StatefulSet makes for each pod.
        fields["volumes"] = [each for each in volumes.values() if each.keys() != {"name"}]
        return {"metadata": {"labels": self.labels_of(pod) | dict(labels)}, "spec": fields}

    def objects(self) -> Rendered:
        """Everything that was added, with the scripts that it runs."""
        if self._scripts:
            data = shipping.sources(self._scripts)
            scripts = manifest(
                "v1", "ConfigMap", f"{self.name}-scripts", self.namespace, self.labels("scripts"), data=data
            )
            self.add("", scripts, keep=self._keep_scripts)
        return self._objects

    def _account(self, pod: Pod, parts: list[Part]) -> bool:
        name = self.name_of(pod)
        rules = {
            False: [rule for part in parts for rule in part.rules],
            True: [rule for part in parts for rule in part.cluster_rules],
        }
        if name not in self._accounts:
            self._accounts.add(name)
            labels = self.labels_of(pod)
            self.add(pod.key, rbac.service_account(name, self.namespace, labels), keep=pod.keep)
            for cluster, wanted in rules.items():
                for each in (
                    rbac.grant(name, self.namespace, wanted, labels, cluster=cluster) if wanted else ()
                ):
                    self.add(pod.key, each, keep=pod.keep)
        return any(rules.values())


def _merged(mappings: list[Mapping[str, Any]], last: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for each in (*mappings, last) for key, value in each.items()}
