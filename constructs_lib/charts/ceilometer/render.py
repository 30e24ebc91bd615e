"""What ceilometer is made of."""

from constructs_lib.charts.ceilometer.definitions import pipeline_file, pipelines, polling_file
from constructs_lib.charts.ceilometer.spec import CeilometerSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.parts import HOST_NETWORK, Health, Part, Pod, Process, empty_dir, host_path
from constructs_lib.k8s.types import Labels
from constructs_lib.openstack.cloud import COMPUTE_NODES, Cloud
from constructs_lib.openstack.connections import holds_connection
from constructs_lib.openstack.endpoints import GNOCCHI
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.host import host_name, root_helper
from constructs_lib.openstack.identity import Account
from constructs_lib.openstack.queue import telemetry_queue
from constructs_lib.openstack.schema import schema
from constructs_lib.openstack.service import Service

LIBVIRT = "qemu+unix:///system?socket=/run/libvirt/libvirt-sock-ro"


def render(spec: CeilometerSpec, cloud: Cloud) -> Rendered:
    ceilometer = Service("ceilometer", spec, cloud)
    mq = telemetry_queue(ceilometer, spec.queue, spec.rabbit_init)
    account = Account(ceilometer, spec.keystone, spec.ks_user)
    client = account.clients(service_credentials={"region_name": cloud.region, "interface": "internal"})
    secret = ceilometer.credential(spec.telemetry_secret, "telemetry-secret")
    signed = Need(conf={"publisher": {"telemetry_secret": secret}})

    routes = pipelines(spec)
    files = {
        "pipeline.yaml": pipeline_file("meters", routes["meters"]),
        "event_pipeline.yaml": pipeline_file("events", routes["events"]),
    }
    parts: list[Part] = [mq, client, signed, Need(files=files)]
    publishers = [url for named in routes.values() for each in named.values() for url in each.publishers]
    if any(str(url).startswith("gnocchi:") for url in publishers):
        # A publisher that does not find gnocchi in the catalog at the start is dropped for good.
        steps = [["ceilometer-upgrade", "--retry=3"]]
        parts += [schema(ceilometer, spec.db_sync, steps, [client, GNOCCHI.wait], check=False)]
    main = Process(command=["ceilometer-agent-notification"], health=holds_connection(cloud.queue.amqp_port))
    ceilometer.worker(spec.notification, Pod(key="notification", main=main, parts=parts))

    polls = Need(
        conf={"polling": {"heartbeat_socket_dir": "/tmp"}}, files={"polling.yaml": polling_file(spec)}
    )

    def poller(key: str, parts: list[Part], nodes: Labels | None = None) -> Pod:
        started = Health(ready={"exec": {"command": ["test", "-S", f"/tmp/ceilometer-{key}.socket"]}})
        main = Process(command=["ceilometer-polling", f"--polling-namespaces={key}"], health=started)
        return Pod(key=key, main=main, parts=[mq, signed, polls, *parts], nodes=nodes)

    ceilometer.worker(spec.central, poller("central", [client]), replicas=1)
    on_host = [HOST_NETWORK, Need(conf={"DEFAULT": {"host": host_name(cloud)}})]
    libvirt = Need(
        conf={"DEFAULT": {"libvirt_uri": LIBVIRT}}, volumes=[host_path("/run/libvirt", read_only=True)]
    )
    ceilometer.agent(spec.compute, poller("compute", [*on_host, client, libvirt], COMPUTE_NODES), suffix="")
    if spec.ipmi:
        # sudo keeps its state in /run/sudo.
        device = Part(volumes=[host_path(spec.ipmi.device, type="CharDevice"), empty_dir("/run/sudo")])
        pod = poller("ipmi", [*on_host, root_helper(ceilometer), device], {"openstack-node": "enabled"})
        ceilometer.agent(spec.ipmi, pod, suffix="")
    return ceilometer.objects()
