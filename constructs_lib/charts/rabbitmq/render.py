"""What RabbitMQ is made of."""

from constructs_lib.charts.rabbitmq.spec import RabbitmqSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.credentials import with_credentials
from constructs_lib.k8s.objects import manifest
from constructs_lib.k8s.parts import Health, Pod, Process, config_files
from constructs_lib.k8s.storage import persistent
from constructs_lib.openstack.cloud import Cloud, Queue
from constructs_lib.openstack.servers import RABBITMQ_SERVICE
from constructs_lib.openstack.standalone import CERTIFICATES, START, admin, serves_tls, standalone
from constructs_lib.spec.errors import refuse

USER = 999
CONFIG = "rabbitmq-standalone-config"
ENVIRONMENT = {
    # The data belongs to the node's name, so that depends on no pod, namespace or DNS.
    "RABBITMQ_NODENAME": "rabbit@localhost",
    # Erlang's cookie goes here. On the volume, the kubelet would give it a mode that Erlang refuses.
    "HOME": "/tmp",
    "ERL_EPMD_ADDRESS": "127.0.0.1",
    # Erlang otherwise sizes a table by the limit of open files, which is a billion under containerd.
    "ERL_MAX_PORTS": "65536",
    "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+sbwt none +sbwtdcpu none +sbwtdio none",
}


def render(spec: RabbitmqSpec, cloud: Cloud) -> Rendered:
    queue = cloud.queue
    if queue.hosts or queue.operator:
        raise refuse("contradicts `cloud.queue`, which names other servers; remove one of the two")
    for key in ("listeners.ssl.default", "management.ssl.port") if queue.tls else ("management.tcp.port",):
        if key in spec.conf:
            raise refuse("is set by the chart: clients take this port from `cloud.queue`", "conf", key)
    chart = cloud.chart("rabbitmq", image=spec.image, user=USER)
    if spec.server.enabled:
        files = _files(spec, cloud)
        labels = chart.labels("standalone")
        chart.add("server", manifest("v1", "ConfigMap", CONFIG, chart.namespace, labels, data=files))
        main = Process(
            name="rabbitmq",
            command=[START],
            env={**ENVIRONMENT, "AMQP_PORT": str(queue.amqp_port)},
            ports={"amqp": queue.amqp_port, "http": queue.management_port, "metrics": 15692},
            volumes=[config_files(CONFIG, "/etc/rabbitmq")],
            # The port opens as the last step of a start. RabbitMQ advises against a liveness probe.
            health=Health(ready={"tcpSocket": {"port": queue.amqp_port}}),
        )
        parts = [
            admin(chart, queue.admin_user, queue.admin_password, Queue().admin_password),
            serves_tls(chart, cloud, queue.tls, RABBITMQ_SERVICE),
            persistent(chart, "server", spec.storage, "rabbitmq-standalone", "/var/lib/rabbitmq", size="5Gi"),
        ]
        pod = Pod(key="server", main=main, parts=parts, cpu="250m", memory="512Mi", grace=120)
        standalone(chart, spec.server, pod, RABBITMQ_SERVICE)
    return with_credentials(chart, spec.credentials)


def _listeners(cloud: Cloud) -> dict[str, object]:
    queue = cloud.queue
    if not queue.tls:
        return {"listeners.tcp.default": queue.amqp_port, "management.tcp.ip": cloud.any_address}
    files = {"cacertfile": "ca.crt", "certfile": "tls.crt", "keyfile": "tls.key"}
    return {
        "listeners.tcp": "none",
        "listeners.ssl.default": queue.amqp_port,
        "ssl_options.verify": "verify_none",
        "ssl_options.fail_if_no_peer_cert": False,
        "management.ssl.ip": cloud.any_address,
        "management.ssl.port": queue.management_port,
        **{
            f"{listener}.{key}": f"{CERTIFICATES}/{file}"
            for listener in ("ssl_options", "management.ssl")
            for key, file in files.items()
        },
    }


def _files(spec: RabbitmqSpec, cloud: Cloud) -> dict[str, str]:
    conf = {
        **_listeners(cloud),
        "prometheus.tcp.ip": cloud.any_address,
        # Whoever reaches this port with the cookie can run any code, and a single server needs no peer.
        "distribution.listener.interface": "127.0.0.1",
        "definitions.import_backend": "local_filesystem",
        "definitions.local.path": "/tmp/admin.json",
        "log.console": True,
        "log.file": False,
        **spec.conf,
    }
    lines = [
        f"{key} = {str(value).lower() if isinstance(value, bool) else value}\n"
        for key, value in conf.items()
        if value is not None
    ]
    plugins = dict.fromkeys(["rabbitmq_management", "rabbitmq_prometheus", *spec.plugins])
    return {"rabbitmq.conf": "".join(lines), "enabled_plugins": f"[{','.join(plugins)}].\n"}
