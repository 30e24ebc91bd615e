"""nova-compute for bare metal: one pod that stands for all of ironic's machines."""

from collections.abc import Sequence

from constructs_lib.charts.nova.spec import ComputeIronic, NovaSpec
from constructs_lib.k8s import workloads
from constructs_lib.k8s.parts import Field, Part, Pod, Process, empty_dir
from constructs_lib.openstack.cloud import COMPUTE_NODES
from constructs_lib.openstack.conf import Section, late
from constructs_lib.openstack.endpoints import IRONIC
from constructs_lib.openstack.queue import answers_rpc
from constructs_lib.openstack.service import Service


def compute_ironic(
    nova: Service[NovaSpec], spec: ComputeIronic, needs: Sequence[Part], *, grace: int
) -> None:
    """A StatefulSet, because servers belong to a host by its name, which is here the pod's."""
    if not spec.enabled:
        return
    options: Section = {
        "host": late(Field("metadata.name")),
        "compute_driver": "ironic.IronicDriver",
        "reserved_host_memory_mb": 0,
    }
    main = Process(
        command=["nova-compute"],
        health=answers_rpc(nova, "compute", exchange="nova"),
        volumes=[empty_dir("/var/lib/nova")],
    )
    pod = Pod(key="compute_ironic", main=main, parts=[*needs, IRONIC.wait], nodes=COMPUTE_NODES, grace=grace)
    # These go over the chart's `conf`, in which a driver is meant for the hypervisors.
    pod = nova.configured(pod, {"DEFAULT": options}, spec.conf, omit=["database", "api_database"])
    workloads.stateful_set(nova.chart, spec, pod, service="ironic-api-compute")
