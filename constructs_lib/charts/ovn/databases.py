"""OVN's two databases."""

from constructs_lib.charts.ovn.spec import OvnDatabase
from constructs_lib.k8s import workloads
from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.components import Exposure
from constructs_lib.k8s.objects import KEEP, present
from constructs_lib.k8s.parts import Field, Health, Part, Pod, Process, Script, empty_dir, volume
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.ovn import TLS_ARGUMENTS, Database


def database(chart: Chart, cloud: Cloud, spec: OvnDatabase, which: Database, certificate: Part) -> None:
    if not spec.enabled:
        return
    name, peers = which.service, f"{which.service}-members"
    settings = {
        "short": which.short,
        "port": which.port,
        "raft_port": which.raft_port,
        "listen": f"{which.port}:[::]" if cloud.ip_family == "IPv6" else which.port,
        "members": [f"{name}-{index}.{cloud.host(peers)}" for index in range(cloud.ovn.members)],
        "tls": TLS_ARGUMENTS,
    }
    in_cluster = f"ovsdb-client --timeout=5 wait unix:/run/ovn/db.sock OVN_{which.key.title()} connected"
    main = Process(
        name="ovsdb",
        command=Script("constructs_lib.charts.ovn.scripts.database", settings),
        env={"POD_NAME": Field("metadata.name")},
        volumes=[empty_dir("/run/ovn"), volume("/var/lib/ovn", {}, name="data")],
        ports={"ovsdb": which.port, "raft": which.raft_port},
        # No liveness probe: a member without a quorum must stay, for the others to find it.
        health=Health(ready={"exec": {"command": ["sh", "-c", f"test -e /run/ovn/ready && {in_cluster}"]}}),
    )
    owner = Part(
        pod={"securityContext": {"fsGroup": chart.defaults.user, "fsGroupChangePolicy": "OnRootMismatch"}}
    )
    pod = Pod(key=which.key, name=name, label=name, main=main, parts=[certificate, owner])
    claim = present(
        accessModes=["ReadWriteOnce"],
        storageClassName=spec.storage_class,
        resources={"requests": {"storage": spec.size}},
    )
    fields = {
        # No member is ready until most of them run.
        "podManagementPolicy": "Parallel",
        "volumeClaimTemplates": [{"metadata": {"name": "data", "annotations": KEEP}, "spec": claim}],
    }
    workloads.stateful_set(chart, spec, pod, service=peers, replicas=cloud.ovn.members, fields=fields)
    headless = {"clusterIP": "None", "publishNotReadyAddresses": True}
    workloads.service(chart, pod, Exposure(), name=peers, fields=headless)
    clients = {"ports": [{"name": "ovsdb", "port": which.port}]}
    workloads.service(chart, pod, Exposure(), fields=clients)
    # neutron needs an address for each member, and one that outlasts the pod.
    for member in (f"{name}-{index}" for index in range(cloud.ovn.members)):
        selector = chart.labels_of(pod) | {"statefulset.kubernetes.io/pod-name": member}
        workloads.service(chart, pod, Exposure(), name=member, fields=clients | {"selector": selector})
