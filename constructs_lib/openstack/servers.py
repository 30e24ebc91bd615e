"""Where the database and the queue are: in a chart, in an operator's cluster, or outside."""

from typing import NamedTuple

from constructs_lib.k8s.certificates import Tls
from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.parts import ServiceWait
from constructs_lib.openstack.cloud import Cloud, Database, Queue

RABBITMQ_SERVICE = "rabbitmq-standalone"
"""Not OpenStack-Helm's name. Its Service is headless, and the API server would let ours replace that."""


class Server(NamedTuple):
    hosts: list[str]
    waits: list[ServiceWait]
    admin_user: str | SecretRef
    admin_password: SecretRef


def database_server(cloud: Cloud) -> Server:
    given = cloud.database
    password = given.admin_password
    if given.host:
        return Server([given.host], [], given.admin_user, password)
    if given.operator and password == Database().admin_password:
        password = SecretRef(secret=f"{given.operator}-root")
    # The operator's plain Service spreads writes over all servers, which deadlocks OpenStack on Galera.
    service = f"{given.operator}-primary" if given.operator else "mariadb"
    return Server([cloud.host(service)], [ServiceWait(service)], given.admin_user, password)


def queue_server(cloud: Cloud) -> Server:
    given = cloud.queue
    user, password = given.admin_user, given.admin_password
    if given.hosts:
        return Server(given.hosts, [], user, password)
    if given.operator and password == Queue().admin_password:
        secret = f"{given.operator}-default-user"
        user, password = SecretRef(secret=secret, key="username"), SecretRef(secret=secret)
    service = given.operator or RABBITMQ_SERVICE
    return Server([cloud.host(service)], [ServiceWait(service)], user, password)


def authority(tls: Tls | None, chart: str, name: str = "AUTHORITY") -> dict[str, SecretRef]:
    """The certificates that a server's clients trust, as the variable or file `name`. Empty without TLS."""
    return {name: SecretRef(secret=tls.secret_of(chart), key="ca.crt")} if tls else {}
