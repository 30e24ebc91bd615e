"""What memcached is made of."""

from constructs_lib.charts.memcached.spec import MemcachedSpec
from constructs_lib.k8s import workloads
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.components import Exposure
from constructs_lib.k8s.parts import Health, Pod, Process
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.spec.errors import refuse

USER = 11211


def render(spec: MemcachedSpec, cloud: Cloud) -> Rendered:
    if cloud.cache.hosts:
        raise refuse("contradicts `cloud.cache.hosts`, which names other servers; remove one of the two")
    chart = cloud.chart("memcached", image=spec.image, release_name=spec.release_name, user=USER)
    port = cloud.cache.port
    listens = {"tcpSocket": {"port": port}}
    options = {"port": port, "udp-port": 0, "memory-limit": spec.memory_mb, "conn-limit": spec.connections}
    main = Process(
        name="memcached",
        command=["memcached", *(f"--{name}={value}" for name, value in options.items())],
        ports={"memcache": port},
        health=Health(ready=listens, alive=listens),
    )
    name = f"{chart.defaults.release_name}-memcached"
    pod = Pod(key="server", name=name, main=main, cpu="50m", memory=f"{spec.memory_mb + 64}Mi")
    if spec.server.enabled:
        # As in OpenStack-Helm's StatefulSet, where it cannot change.
        fields = {"podManagementPolicy": "Parallel"}
        workloads.stateful_set(chart, spec.server, pod, service="memcached", fields=fields)
        workloads.service(chart, pod, Exposure(), name="memcached")
    return chart.objects()
