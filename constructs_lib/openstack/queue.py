"""A service's RabbitMQ: the Job that creates its virtual host, its options, and probes that use it."""

from msgspec.structs import replace

from constructs_lib.k8s.components import Job
from constructs_lib.k8s.names import address
from constructs_lib.k8s.parts import Health, Part, Script
from constructs_lib.openstack.components import QueueUser, ServiceSpec
from constructs_lib.openstack.conf import Encoded, Section, late
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.servers import authority, queue_server
from constructs_lib.openstack.service import Service
from constructs_lib.spec.errors import refuse

AUTHORITY_FILE = "queue-ca.crt"
FORBIDDEN = "/"
"""oslo.messaging decodes a password, and puts it into another URL as it is."""


def queue(service: Service[ServiceSpec], account: QueueUser, job: Job) -> Need:
    cloud, server = service.cloud, service.cloud.queue
    hosts, running, admin_user, admin_password = queue_server(cloud)
    user, vhost = account.user or service.name, account.vhost or service.name
    if user == admin_user:
        raise refuse(f"`{user}` is the server's admin, whose password would be replaced", "queue", "user")
    password = service.credential(account.password, "queue-password")
    settings = {
        "url": server.management_url
        or f"{'https' if server.tls else 'http'}://{address(hosts[0], server.management_port)}",
        "user": user,
        "vhosts": sorted({vhost, server.notifications_vhost} if cloud.notifications else {vhost}),
        "origin": password.origin,
        "forbidden": FORBIDDEN,
    }
    script = Script("constructs_lib.openstack.scripts.queue", settings)
    env = {"ADMIN_USER": admin_user, "ADMIN_PASSWORD": admin_password, "PASSWORD": password}
    reach = Part(waits=running, env=authority(server.tls, "rabbitmq"))
    created = service.set_up(job, "rabbit_init", script, env, [reach])
    url: list[str | Encoded] = []
    for host in hosts:
        url += [
            f"{',' if url else 'rabbit://'}{user}:",
            Encoded(password, "url", FORBIDDEN),
            f"@{address(host, server.amqp_port)}",
        ]
    # Each quorum queue's name costs the server memory for ever, so the manager gives them names that repeat.
    quorum: Section = dict.fromkeys(
        ["rabbit_quorum_queue", "rabbit_transient_quorum_queue", "use_queue_manager"], True
    )
    notifications: Section = {
        "driver": "messagingv2",
        "transport_url": late(*url, f"/{server.notifications_vhost}"),
    }
    tls: Section = {"ssl": True, "ssl_ca_file": f"/etc/{service.name}/{AUTHORITY_FILE}"} if server.tls else {}
    return Need(
        files=authority(server.tls, "rabbitmq", AUTHORITY_FILE),
        waits=[*running, *created.waits],
        conf={
            "DEFAULT": {"transport_url": late(*url, f"/{vhost}"), "rpc_ping_enabled": True},
            "oslo_messaging_rabbit": {**(quorum if server.quorum_queues else {}), **tls, **server.options},
            "oslo_messaging_notifications": notifications if cloud.notifications else {},
        },
    )


def notifies(service: Service[ServiceSpec]) -> bool:
    """Whether a service that has no other use for the queue needs it."""
    driver = service.spec.conf.get("oslo_messaging_notifications", {}).get("driver")
    return service.cloud.notifications or "messaging" in str(driver)


def telemetry_queue(service: Service[ServiceSpec], account: QueueUser, job: Job) -> Need:
    """For a service that reads notifications, and so works in their virtual host."""
    vhost = account.vhost or service.cloud.queue.notifications_vhost
    return queue(service, replace(account, vhost=vhost), job)


def answers_rpc(
    service: Service[ServiceSpec], topic: str, *, exchange: str = "openstack", server: str = "{host}"
) -> Health:
    """Probes that call the worker through the queue. `{host}` in the topic or server is the worker's host."""
    arguments = [f"/etc/{service.name}/{service.conf_file}", exchange, topic, server]
    ready, alive = (
        Script("constructs_lib.openstack.scripts.rpc_probe", arguments=[probe, *arguments])
        for probe in ("ready", "alive")
    )
    return Health(ready=ready, alive=alive, period=60, timeout=55)
