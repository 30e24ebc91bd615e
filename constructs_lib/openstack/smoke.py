"""The Job that tries a service's API after each rollout, on request."""

from collections.abc import Mapping, Sequence

from constructs_lib.k8s.components import Job
from constructs_lib.k8s.parts import Part
from constructs_lib.k8s.rolled_out import rolled_out
from constructs_lib.openstack.components import ServiceSpec
from constructs_lib.openstack.identity import as_admin
from constructs_lib.openstack.service import Service


def smoke_test(
    service: Service[ServiceSpec],
    job: Job | None,
    paths: Mapping[str, Sequence[str]],
    needs: Sequence[Part] = (),
    *,
    script: str = "constructs_lib.openstack.scripts.smoke",
) -> None:
    """Read `paths` of each service type as the admin. `needs` holds the wait for the catalog's Job."""
    if job:
        as_admin(service, job, "smoke_test", script, {"paths": paths}, [*needs, rolled_out(service.chart)])
