"""cinder-volume and its backends."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from constructs_lib.charts.cinder.access import access
from constructs_lib.charts.cinder.spec import (
    AnyBackend,
    CinderSpec,
    DriverBackend,
    LvmBackend,
    NfsBackend,
    RbdBackend,
)
from constructs_lib.k8s import workloads
from constructs_lib.k8s.names import HOSTNAME, slug
from constructs_lib.k8s.parts import Field, Part, Pod, Process, Script, empty_dir, host_path
from constructs_lib.openstack.ceph import ceph_client
from constructs_lib.openstack.conf import Section, late, merge
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.host import host_address
from constructs_lib.openstack.queue import answers_rpc
from constructs_lib.openstack.service import Service

DRIVERS = "cinder.volume.drivers"
GRACE = 120

_LVM_HOST = Part(
    # LVM waits for the host's udev by a semaphore.
    pod={"hostIPC": True},
    volumes=[
        host_path("/run/lvm"),
        host_path("/run/udev", read_only=True),
        host_path("/etc/lvm"),
        host_path("/etc/target"),
        host_path("/sys/kernel/config", type="Directory"),
        host_path("/lib/modules", read_only=True),
    ],
)


def volume(cinder: Service[CinderSpec], needs: Sequence[Part]) -> None:
    spec = cinder.spec
    shared = {name: each for name, each in spec.all_backends.items() if not isinstance(each, LvmBackend)}
    if shared and spec.cluster:
        _clustered(cinder, _pod(cinder, shared, needs), spec.cluster.name, list(shared))
    elif shared:
        cinder.worker(spec.volume, _pod(cinder, shared, needs), replicas=1, strategy="Recreate")
    for name, backend in sorted(spec.all_backends.items()):
        if isinstance(backend, LvmBackend):
            label = f"volume-{slug(name)}"
            pod = replace(
                _pod(cinder, {name: backend}, [*needs, _LVM_HOST]), name=f"cinder-{label}", label=label
            )
            placed = replace(spec.volume, node_selector={HOSTNAME: backend.node})
            cinder.worker(placed, pod, replicas=1, strategy="Recreate")


def _pod(cinder: Service[CinderSpec], backends: Mapping[str, AnyBackend], needs: Sequence[Part]) -> Pod:
    spec, names = cinder.spec, sorted(backends)
    sections = {
        name: {"volume_backend_name": each.backend_name or name, **_driver(cinder, each), **each.options}
        for name, each in sorted(backends.items())
    }
    own = Need(conf={"DEFAULT": {"host": spec.host, "enabled_backends": names}, **sections})
    # Each backend is a process with a server of its own. Asking one shows that the pod is at work.
    host = merge(own.conf, spec.conf, spec.volume.conf)[names[0]].get("backend_host")
    server = f"{host if isinstance(host, str) and host else '{host}'}@{names[0]}"
    main = Process(command=["cinder-volume"], health=answers_rpc(cinder, "cinder-volume", server=server))
    parts = [*needs, own, *access(cinder, backends.values())]
    return Pod(key="volume", main=main, parts=parts, memory=f"{192 * (len(names) + 1)}Mi", grace=GRACE)


def _driver(cinder: Service[CinderSpec], backend: AnyBackend) -> Section:
    if isinstance(backend, RbdBackend):
        return {
            "volume_driver": f"{DRIVERS}.rbd.RBDDriver",
            "rbd_pool": backend.pool,
            "rbd_user": backend.user,
            "rbd_ceph_conf": ceph_client(cinder, backend.user, [backend.pool]).conf_file,
            "rbd_secret_uuid": cinder.cloud.ceph.secret_uuid,
            "report_discard_supported": True,
            "image_volume_cache_enabled": cinder.spec.internal_tenant.enabled,
            "image_volume_cache_max_count": 50,
            "image_volume_cache_max_size_gb": 200,
        }
    if isinstance(backend, NfsBackend):
        return {
            "volume_driver": f"{DRIVERS}.nfs.NfsDriver",
            "nas_host": nfs_host(backend.server),
            "nas_share_path": backend.path,
            "nas_mount_options": backend.mount_options and f"-o {backend.mount_options}",
        }
    if isinstance(backend, LvmBackend):
        return {
            "volume_driver": f"{DRIVERS}.lvm.LVMVolumeDriver",
            "volume_group": backend.volume_group,
            # The kernel's target needs no daemon, and keeps serving while the pod restarts.
            "target_helper": "lioadm",
            "target_ip_address": host_address(backend.network),
        }
    assert isinstance(backend, DriverBackend)
    return {"volume_driver": backend.driver}


def nfs_host(server: str) -> str:
    return f"[{server}]" if ":" in server else server


def _clustered(cinder: Service[CinderSpec], pod: Pod, cluster: str, backends: list[str]) -> None:
    """A StatefulSet, because a pod must come back under its own name to clean up its unfinished work."""
    spec = cinder.spec.volume
    if not spec.enabled:
        return
    settings = {"host": cinder.spec.host, "cluster": cluster, "backends": sorted(backends)}
    join = Process(
        name="join",
        command=Script("constructs_lib.charts.cinder.scripts.join", settings),
        volumes=[empty_dir("/etc/cinder", memory=True, read_only=True)],
    )
    member = Need(conf={"DEFAULT": {"host": late(Field("metadata.name")), "cluster": cluster}}, init=[join])
    workloads.stateful_set(
        cinder.chart,
        spec,
        cinder.configured(replace(pod, parts=[*pod.parts, member]), spec.conf),
        service="cinder-volume",
        replicas=2 if spec.replicas is None else spec.replicas,
    )
