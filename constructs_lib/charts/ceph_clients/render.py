"""What connects a cloud to Ceph: pools and clients, made by Rook or by a Job, and their keys as Secrets."""

from constructs_lib.charts.ceph_clients.spec import CephClientsSpec
from constructs_lib.k8s import rbac, workloads
from constructs_lib.k8s.chart import Chart, Rendered
from constructs_lib.k8s.credentials import secret_metadata
from constructs_lib.k8s.names import CREATES, CREATES_CONFIG
from constructs_lib.k8s.objects import manifest, present
from constructs_lib.k8s.operated import ROOK
from constructs_lib.k8s.parts import Health, Pod, Process, Script
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.ceph_pools import InRook, replicated
from constructs_lib.openstack.ceph_set_up import publishes, set_up
from constructs_lib.openstack.cloud import Ceph, Cloud
from constructs_lib.spec.errors import refuse


def render(spec: CephClientsSpec, cloud: Cloud) -> Rendered:
    ceph = cloud.ceph
    image = f"{cloud.images.registry}/ceph-config-helper:ubuntu_jammy_20.2.1-1-20260407"
    chart = cloud.chart("ceph-clients", image=image)
    if ceph.rook:
        _declare(chart, ceph, ceph.rook)
        _sync(chart, spec, ceph, ceph.rook)
    elif ceph.admin_key:
        pools = {
            name: {
                "replicas": each.replicas,
                "failure_domain": each.failure_domain,
                "device_class": each.device_class,
            }
            for name, each in ceph.all_pools.items()
            if each.create
        }
        set_up(chart, spec.set_up, "set_up", ceph, pools, ceph.caps)
    else:
        raise refuse("has nothing to do without `cloud.ceph.rook` or `cloud.ceph.admin_key`")
    objects = chart.objects()
    for each in objects.get("sync", ()):
        if each["kind"] == "Deployment":
            secrets = ",".join(ceph.key(name).secret for name in ceph.caps)
            each["metadata"]["annotations"] = {CREATES: secrets, CREATES_CONFIG: ceph.config_map}
    return objects


def _declare(chart: Chart, ceph: Ceph, rook: InRook) -> None:
    def add(kind: str, name: str, body: Json) -> None:
        chart.add(
            "pools", manifest(ROOK, kind, name, rook.namespace, chart.labels("pools"), spec=body), keep=True
        )

    for name, pool in ceph.all_pools.items():
        if pool.create:
            where = present(failureDomain=pool.failure_domain or "host", deviceClass=pool.device_class)
            add("CephBlockPool", name, {"replicated": replicated(pool.replicas), **where})
    for name, grants in ceph.caps.items():
        caps = {daemon: ", ".join(each) for daemon, each in grants.items()}
        add("CephClient", name, {"caps": caps, "security": {"cephx": {"keyType": rook.key_type}}})


def _sync(chart: Chart, spec: CephClientsSpec, ceph: Ceph, rook: InRook) -> None:
    if not spec.sync.enabled:
        return
    copies = {
        "configmaps": {"rook-ceph-mon-endpoints": ceph.config_map},
        "secrets": {f"rook-ceph-client-{name}": ceph.key(name).secret for name in ceph.caps},
    }
    settings = {"namespace": rook.namespace, "metadata": secret_metadata(chart), **copies}
    main = Process(
        command=Script("constructs_lib.charts.ceph_clients.scripts.sync", settings),
        image=chart.defaults.python_image,
        health=Health(ready={"exec": {"command": ["test", "-e", "/tmp/ready"]}}),
    )
    writes = [publishes(resource, list(names.values())) for resource, names in copies.items()]
    pod = Pod(key="sync", main=main, parts=writes, cpu="10m", memory="32Mi")
    workloads.deployment(chart, spec.sync, pod)
    account = chart.name_of(pod)
    # By name, because Rook's namespace also holds the admin key.
    reads = [rule for kind, names in copies.items() for rule in rbac.allow(["get"], kind, names=list(names))]
    for each in rbac.grant(
        account, chart.namespace, reads, chart.labels_of(pod), name=f"{chart.namespace}:{account}"
    ):
        each["metadata"]["namespace"] = rook.namespace
        chart.add(pod.key, each)
