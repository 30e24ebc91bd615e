"""The Job that makes pools and clients in a Ceph cluster. No other pod gets the admin key."""

from collections.abc import Mapping

from constructs_lib.k8s import workloads
from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.components import Job
from constructs_lib.k8s.credentials import secret_metadata
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.parts import Part, Pod, Process, Script, config_files
from constructs_lib.k8s.rbac import allow
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cloud import Ceph


def set_up(
    chart: Chart,
    spec: Job,
    key: str,
    ceph: Ceph,
    pools: Mapping[str, Json],
    clients: Mapping[str, Mapping[str, list[str]]],
) -> Part:
    """Returns the wait for it. It runs in the chart's image, which must be one of Ceph's.

    A pool may have `replicas`, `failure_domain`, `device_class`, and an `application` other than RBD.
    A client has its grants by daemon.
    """
    if not ceph.admin_key:
        return Part()
    secrets = {name: ceph.key(name).secret for name in clients}
    settings = {
        "user": ceph.admin_user,
        "conf": present(mon_host=",".join(ceph.mon_hosts)),
        "conf_file": None if ceph.mon_hosts else "/etc/ceph/ceph.conf",
        "pools": {name: present(**each) for name, each in pools.items()},
        "clients": {name: {"caps": caps, "secret": secrets[name]} for name, caps in clients.items()},
        "metadata": secret_metadata(chart),
    }
    main = Process(
        command=Script("constructs_lib.openstack.scripts.ceph_set_up", settings),
        env={"ADMIN_KEY": ceph.admin_key},
        volumes=[] if ceph.mon_hosts else [config_files(ceph.config_map, "/etc/ceph")],
    )
    names = list(secrets.values())
    pod = Pod(key=key, main=main, parts=[publishes("secrets", names)], memory="128Mi")
    return workloads.job(chart, spec, pod, creates=names)


def publishes(resource: str, names: list[str]) -> Part:
    """The rights that the script `publish` needs."""
    # A rule that names no object would give the right to all of them.
    return Part(
        rules=allow(["create"], resource) + allow(["get", "patch"], resource, names=names) if names else []
    )
