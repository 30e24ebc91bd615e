"""The two kinds of pod: an OSD, and the post-apply Job."""

from constructs_lib.charts.ceph_osd import conf
from constructs_lib.charts.ceph_osd.spec import CephOsdSpec, Disk, OsdGroup
from constructs_lib.k8s import rollout
from constructs_lib.k8s.node_groups import on_hosts
from constructs_lib.k8s.parts import (
    HOST_NETWORK,
    PRIVILEGED,
    ROOT,
    Field,
    Health,
    Part,
    Pod,
    Process,
    Script,
    empty_dir,
    host_path,
    secret_files,
)
from constructs_lib.k8s.rbac import allow

NAME = "ceph-osd"
_SCRIPTS = "constructs_lib.charts.ceph_osd.scripts"
_KEYS = "/var/lib/ceph/bootstrap-osd"
_SOCKET = "/run/ceph/osd.asok"
_LEASE = f"{NAME}-post-apply"

_OSD_DEFAULTS: conf.CephConf = {
    "osd": {
        "log_to_file": False,
        "log_to_stderr": True,
        # OSDs that release 19 made with this on can crash beyond repair. OpenStack-Helm turns it off too.
        "bluestore_elastic_shared_blobs": False,
    }
}

_DISKS = Part(
    # LVM and cryptsetup wait for the host's udev through a semaphore.
    pod={"hostIPC": True},
    security=ROOT | PRIVILEGED,
    volumes=[
        *map(empty_dir, ("/etc/ceph", "/etc/lvm", "/var/lib/ceph", "/var/log/ceph")),
        # An OSD's folder holds its key.
        *(empty_dir(path, memory=True) for path in ("/run", "/run/ceph", "/var/lib/ceph/osd")),
        host_path("/dev", type="Directory"),
        *map(host_path, ("/run/udev", "/run/lvm", "/run/lock/lvm", "/var/lib/ceph-osd-host")),
    ],
)


def osd(spec: CephOsdSpec, group: OsdGroup, disk: Disk) -> Pod:
    settings = {
        **_connection(spec, "client.bootstrap-osd", _KEYS, _OSD_DEFAULTS, spec.conf, group.conf),
        "device": disk.path,
        "db": disk.db,
        "device_class": group.device_class,
        "encrypted": group.encrypted,
        "location": group.location,
        "socket": _SOCKET,
        "call_timeout": 120,
    }
    is_active = f"""ceph --admin-daemon {_SOCKET} status | grep -q '"state": "active"'"""
    main = Process(
        name=NAME,
        command=Script(f"{_SCRIPTS}.osd", settings),
        # The OSD reports its pod to the monitors, which is how the Job finds it.
        env={
            "POD_NAME": Field("metadata.name"),
            "POD_NAMESPACE": Field("metadata.namespace"),
            "NODE_NAME": Field("spec.nodeName"),
        },
        volumes=[secret_files(spec.bootstrap_keyring_secret, _KEYS)],
        # No liveness probe: a hung OSD ends itself, and one that converts its store can be silent for hours.
        health=Health(ready={"exec": {"command": ["sh", "-c", is_active]}}),
    )
    # No priority class: to make room, the scheduler would evict OpenStack-Helm's OSDs on every host.
    placement = {"affinity": on_hosts(group.hosts)}
    return Pod(
        key="osd",
        name=f"{NAME}-disk",
        main=main,
        parts=[HOST_NETWORK, _DISKS, Part(pod=placement)],
        cpu="1",
        memory="4Gi",
        grace=300,
        nodes={},
        keep=True,
    )


def post_apply(spec: CephOsdSpec, osds: str, jobs: str) -> Pod:
    """`osds` and `jobs` are the label selectors of the chart's DaemonSets and Jobs."""
    job, keys = spec.post_apply, "/etc/ceph-keys"
    settings = {
        **_connection(spec, job.user, keys, {"global": spec.conf.get("global", {})}),
        "failure_domain": job.failure_domain,
        "timeout": job.timeout,
        "call_timeout": job.call_timeout,
        "lease": _LEASE,
        "osds": osds,
        "jobs": jobs,
        "pod_prefix": f"{NAME}-",
        "revision_key": rollout.REVISION,
        "rollout_key": rollout.ROLLOUT,
    }
    rights = [
        *allow(["get", "list", "delete"], "pods"),
        *allow(["list"], "daemonsets"),
        *allow(["list", "delete"], "jobs"),
        *allow(["create"], "leases"),
        *allow(["get", "update"], "leases", names=[_LEASE]),
    ]
    main = Process(
        command=Script(f"{_SCRIPTS}.restart", settings),
        env={"POD_NAME": Field("metadata.name")},
        volumes=[empty_dir("/etc/ceph"), secret_files(job.keyring_secret, keys)],
    )
    # The grace period lets it clear `noout`.
    return Pod(key="post_apply", main=main, parts=[Part(rules=rights)], grace=job.call_timeout + 60)


def _connection(spec: CephOsdSpec, user: str, keys: str, *layers: conf.CephConf) -> dict[str, object]:
    """ceph.conf is in the pod and not a ConfigMap, so a container that restarts gets no change early."""
    cluster: dict[str, str | bool | None] = {
        "fsid": spec.fsid,
        "mon_host": ",".join(map(_bracketed, spec.mon_hosts)),
        "public_network": spec.public_network,
        "cluster_network": spec.cluster_network,
    }
    if 6 in spec.ip_versions.values():
        cluster |= {"ms_bind_ipv6": True, "ms_bind_ipv4": False}
    return {
        "conf": conf.write({"global": cluster}, *layers),
        "fsid": spec.fsid,
        "user": user,
        "keyring": f"{keys}/ceph.keyring",
    }


def _bracketed(monitor: str) -> str:
    return f"[{monitor}]" if monitor.count(":") > 1 and "[" not in monitor else monitor
