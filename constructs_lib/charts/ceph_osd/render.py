"""A DaemonSet for each group and device, and the Job that restarts their pods."""

from msgspec.structs import replace

from constructs_lib.charts.ceph_osd import pods
from constructs_lib.charts.ceph_osd.spec import CephOsdSpec
from constructs_lib.k8s import rollout
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.names import PREFIX, digest, slug
from constructs_lib.k8s.types import Labels
from constructs_lib.k8s.workloads import daemon_set, job
from constructs_lib.openstack.cloud import Cloud

IMAGE = "ceph-daemon:ubuntu_jammy_20.2.1-1-20260407"
CEPH_USER = 64045
DISK = PREFIX + "disk"
"""In the selector of an OSD DaemonSet: its name."""


def render(spec: CephOsdSpec, cloud: Cloud) -> Rendered:
    image = spec.osd.image or f"{cloud.images.registry}/{IMAGE}"
    chart = cloud.chart(pods.NAME, image=image, namespace=spec.namespace, user=CEPH_USER)
    for group in spec.groups:
        daemon = spec.osd if group.resources is None else replace(spec.osd, resources=group.resources)
        for disk in group.disks:
            # By the path and not its place in the list, so that adding a disk renames no other.
            name = f"{pods.NAME}-{slug(group.name)}-{digest(disk.path)}"
            pod = pods.osd(spec, group, disk)
            daemon_set(chart, daemon, pod, name=name, selector={DISK: name}, strategy="OnDelete")
    osds, jobs = _selector(chart.labels("osd")), _selector(chart.labels("post-apply"))
    if spec.groups and spec.osd.enabled and spec.osd.rollout.strategy in (None, "OnDelete"):
        job(chart, spec.post_apply, pods.post_apply(spec, osds, jobs))
    rendered = chart.objects()
    for each in rendered.get("post_apply", ()):
        if each["kind"] == "Job":
            each["metadata"].setdefault("annotations", {})[rollout.RESTARTS] = osds
    return rendered


def _selector(labels: Labels) -> str:
    return ",".join(f"{key}={labels[key]}" for key in ("application", "component"))
