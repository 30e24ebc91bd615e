"""An upgrade in OpenStack's order: the upgrade check, the schema, the services, online data migrations."""

from collections.abc import Sequence

from constructs_lib.k8s.components import Job
from constructs_lib.k8s.parts import Part, Pod, Process, Script
from constructs_lib.k8s.rbac import allow
from constructs_lib.k8s.rolled_out import rolled_out
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.components import ServiceSpec
from constructs_lib.openstack.service import Service

Steps = Sequence[Sequence[str] | Script]


def schema(
    service: Service[ServiceSpec], job: Job, steps: Steps, needs: Sequence[Part], *, check: bool = True
) -> Part:
    """Run `steps` in order. Returns the wait for them, which holds the new pods back.

    When another image ran them last, `<service>-status upgrade check` comes first, with the same `needs`.
    `check` is false for a service without that command.
    """
    settings: Json = {}
    record = f"{service.name}-schema"
    if check:
        command = [f"{service.name}-status", "upgrade", "check"]
        settings = {
            "record": record,
            "image": job.image or service.chart.defaults.image,
            "check": command if service.spec.upgrade_check else [],
        }
        needs = [*needs, Part(rules=allow(["get", "patch"], "configmaps", names=[record]))]
    pod = Pod(key="db_sync", main=_running("schema", steps, settings), parts=needs)
    if check and job.enabled:
        # The Job notes its image here. An apply leaves alone the data that it did not set.
        service.chart.add_for(pod, "v1", "ConfigMap", record)
    return service.job(job, pod)


def online_migrations(service: Service[ServiceSpec], job: Job, steps: Steps, needs: Sequence[Part]) -> None:
    """Run `steps` once no pod of an earlier image is left. `needs` must hold the wait for the schema."""
    parts = [*needs, rolled_out(service.chart)]
    service.job(job, Pod(key="online_migrations", main=_running("steps", steps, {}), parts=parts))


def _running(script: str, steps: Steps, settings: Json) -> Process:
    commands = [step.command if isinstance(step, Script) else step for step in steps]
    return Process(
        command=Script(f"constructs_lib.openstack.scripts.{script}", {"steps": commands, **settings}),
        scripts=[step.module for step in steps if isinstance(step, Script)],
    )
