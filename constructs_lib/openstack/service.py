"""An OpenStack service while it is rendered. Its methods add components that read its config."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar, cast

import msgspec
from msgspec.structs import replace

from constructs_lib.k8s import workloads
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.components import CronJob, Job, SecretRef
from constructs_lib.k8s.credentials import with_credentials
from constructs_lib.k8s.daemon_sets import daemon_sets
from constructs_lib.k8s.parts import Part, Pod, Process, Script, as_json, volume
from constructs_lib.openstack import logs
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.components import Agent, Api, Override, Proxy, ServiceSpec, Worker
from constructs_lib.openstack.conf import Conf, Late, Layer, literal_secrets, merge, write
from constructs_lib.openstack.endpoints import Endpoint
from constructs_lib.openstack.etc import Need, etc, key_of
from constructs_lib.openstack.wsgi import uwsgi
from constructs_lib.spec.errors import FieldPath, Problem, SpecError, refuse, within

S_co = TypeVar("S_co", bound=ServiceSpec, covariant=True)


class Service(Generic[S_co]):
    def __init__(self, name: str, spec: S_co, cloud: Cloud, conf: Layer = {}, *, conf_file: str = "") -> None:
        """`conf` is the chart's own options, for every component."""
        if problems := list(_conf_problems(name, spec, ())):
            raise SpecError(problems)
        self.name, self.spec, self.cloud = name, spec, cloud
        self.conf_file = conf_file or f"{name}.conf"
        image = spec.image or cloud.image(name, spec.release)
        self.chart = cloud.chart(name, image=image, release_name=spec.release_name)
        self._conf = merge({"oslo_concurrency": {"lock_path": "/tmp/locks"}}, conf)

    def api(
        self,
        spec: Api,
        key: str,
        endpoint: Endpoint,
        module: str,
        needs: Sequence[Part],
        *,
        health: str = "/healthcheck",
        name: str = "",
        label: str = "",
        arguments: Sequence[str] = (),
    ) -> None:
        """A WSGI module under uwsgi, behind the endpoint's Service."""
        main = uwsgi(self.cloud, module, endpoint.port, spec.processes, health, arguments)
        own = [Need(conf={"oslo_middleware": {"enable_proxy_headers_parsing": True}}), *needs]
        pod = Pod(
            key=key,
            name=name,
            label=label,
            main=main,
            parts=own,
            memory=f"{192 * spec.processes}Mi",
            grace=70,
        )
        self.proxy(spec, pod, endpoint, serves_api=True)

    def proxy(self, spec: Proxy, pod: Pod, endpoint: Endpoint, *, serves_api: bool = False) -> None:
        """A Deployment behind the endpoint's Service."""
        if spec.enabled:
            workloads.deployment(self.chart, spec, self.configured(pod, spec.conf, serves_api=serves_api))
            endpoint.serve(self.chart, self.cloud, pod, spec.service)

    def worker(self, spec: Worker, pod: Pod, *, replicas: int = 2, strategy: str = "RollingUpdate") -> None:
        if spec.enabled:
            configured = self.configured(pod, spec.conf)
            workloads.deployment(self.chart, spec, configured, replicas=replicas, strategy=strategy)

    def agent(
        self,
        spec: Agent,
        pod: Pod,
        *,
        strategy: str = "RollingUpdate",
        omit: Sequence[str] = (),
        suffix: str = "-default",
        own: Mapping[str, Sequence[Part]] = {},
    ) -> None:
        """A DaemonSet for each override, and one for the other nodes. None gets the sections in `omit`.

        `own` has further parts for each, by the override's name or `default`.
        """

        def adapt(override: Override | None, name: str) -> Pod:
            parts = [*pod.parts, *own.get(override.name if override else "default", ())]
            conf = override.conf if override else {}
            return self.configured(replace(pod, parts=parts), spec.conf, conf, name=name, omit=omit)

        daemon_sets(self.chart, spec, pod, spec.overrides, adapt, strategy=strategy, suffix=suffix)

    def job(self, spec: Job, pod: Pod, *, creates: Sequence[str] = ()) -> Part:
        """A Job in the service's image, with its config. Returns the wait for it."""
        return (
            workloads.job(self.chart, spec, self.configured(pod), creates=creates) if spec.enabled else Part()
        )

    def cron_job(self, spec: CronJob | None, pod: Pod, *, schedule: str, deadline: int = 3600) -> None:
        """A CronJob in the service's image, with its config. None is one that was not asked for."""
        if spec and spec.enabled:
            workloads.cron_job(self.chart, spec, self.configured(pod), schedule=schedule, deadline=deadline)

    def set_up(
        self, spec: Job, key: str, script: Script, env: Mapping[str, str | SecretRef], parts: Sequence[Part]
    ) -> Part:
        """A Job that runs a script in the client image, with no config. Returns the wait for it."""
        main = Process(command=script, image=self.chart.defaults.python_image, env=env)
        return workloads.job(self.chart, spec, Pod(key=key, main=main, parts=parts, memory="128Mi"))

    def credential(self, given: SecretRef | None, purpose: str) -> SecretRef:
        return self.chart.credential(given, f"{self.name}-{purpose}")

    def configured(
        self, pod: Pod, *conf: Layer, name: str = "", omit: Sequence[str] = (), serves_api: bool = False
    ) -> Pod:
        """The pod with its `/etc/<service>`. Its ConfigMap is its own, so no other pod restarts with it."""
        spec = self.spec
        needs = [part for part in pod.parts if isinstance(part, Need)]
        if spec.logging:
            logging = {"DEFAULT": {"log_config_append": f"/etc/{self.name}/{logs.FILE}"}}
            needs.append(Need(conf=logging, files={logs.FILE: spec.logging.conf_file(self.name)}))
        shared = merge(self._conf, *(need.conf for need in needs), spec.conf)
        options = merge(
            {section: each for section, each in shared.items() if section.lower() not in omit}, *conf
        )
        files: dict[str, str | SecretRef | Late] = {
            path: each for need in needs for path, each in need.files.items()
        }
        if spec.policy and serves_api:
            files["policy.yaml"] = as_json(spec.policy)
        for path in spec.files:
            if path in (self.conf_file, "late.json") or (
                path in files and path in ("policy.yaml", logs.FILE)
            ):
                raise refuse("would replace what `conf`, `policy` or `logging` writes", "files", path)
            if any(other.startswith(f"{path}/") for other in (*files, *spec.files)):
                raise refuse("is also the folder of another file", "files", path)
        config_map = f"{name or self.chart.name_of(pod)}-config"
        result = etc(
            self.name,
            config_map,
            self.conf_file,
            options,
            files | dict(spec.files),
            spec.paste if serves_api else {},
        )
        self.chart.add_for(pod, "v1", "ConfigMap", config_map, data=result.data)
        source = result.part.init[0].volumes[0]
        elsewhere = [
            volume(at, source.source, name=source.mount["name"], read_only=True, subPath=key_of(path))
            for need in needs
            for path, at in need.file_mounts.items()
        ]
        return replace(pod, parts=[result.part, Part(volumes=elsewhere), *pod.parts])

    def objects(self) -> Rendered:
        return with_credentials(self.chart, self.spec.credentials)


def _conf_problems(service: str, value: object, path: FieldPath) -> Iterator[Problem]:
    """What is wrong in any `conf` of a spec, with its own path: after merging, that is lost."""
    parts: Iterable[tuple[str | int, object]] = enumerate(value) if isinstance(value, list | tuple) else ()
    if isinstance(value, msgspec.Struct):
        parts = msgspec.structs.asdict(value).items()
    for step, part in parts:
        if step == "conf" and part:
            conf = cast(Conf, part)
            yield from literal_secrets(service, conf, *path, "conf")
            try:
                with within(*path):
                    write(service, conf)
            except SpecError as error:
                yield from error.problems
        elif part and isinstance(part, (list, tuple, msgspec.Struct)):
            yield from _conf_problems(service, part, (*path, step))
