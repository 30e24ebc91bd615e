"""The Job that creates or migrates a service's schema."""

from collections.abc import Sequence

from constructs_lib.k8s.components import Job
from constructs_lib.k8s.parts import Part, Pod, Process, Script
from constructs_lib.openstack.components import ServiceSpec
from constructs_lib.openstack.service import Service


def schema(
    service: Service[ServiceSpec], job: Job, steps: Sequence[Sequence[str] | Script], needs: Sequence[Part]
) -> Part:
    """Run `steps` in order. Returns the wait for them."""
    commands = [step.command if isinstance(step, Script) else step for step in steps]
    main = Process(
        command=Script("constructs_lib.openstack.scripts.schema", {"steps": commands}),
        scripts=[step.module for step in steps if isinstance(step, Script)],
    )
    return service.job(job, Pod(key="db_sync", main=main, parts=needs))
