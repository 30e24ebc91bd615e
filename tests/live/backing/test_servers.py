"""MariaDB, RabbitMQ and memcached, as their charts run them."""

import base64
import json
import socket
import urllib.error
import urllib.request

import pymysql
import pytest

from constructs_lib.site.file import read_site
from constructs_lib.site.stages import build
from tests.deploy import deploy

NAMESPACE = "openstack"
SITE = {"charts": {"mariadb": {}, "rabbitmq": {}, "memcached": {}}}
SECRETS = {"mariadb": "mariadb-root-password", "rabbitmq": "rabbitmq-admin-password"}
PUNCTUATION = "p@ss/w rd:%'\"\\$(x)`#é\n"


def password(cluster, chart):
    return base64.b64decode(
        cluster.kube.get("Secret", SECRETS[chart], NAMESPACE)["data"]["password"]
    ).decode()


def sql(password, *statements):
    login = {"host": "mariadb.openstack", "user": "root", "password": password.encode()}
    with pymysql.connect(**login, autocommit=True) as connection, connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
        return cursor.fetchall()


def rabbit(password, path, body=None, user="admin"):
    login = base64.b64encode(f"{user}:{password}".encode()).decode()
    request = urllib.request.Request(
        f"http://rabbitmq-standalone.openstack:15672/api/{path}",
        None if body is None else json.dumps(body).encode(),
        {"Authorization": f"Basic {login}", "Content-Type": "application/json"},
        method="GET" if body is None else "PUT",
    )
    with urllib.request.urlopen(request, timeout=120) as response:
        return json.loads(response.read() or "null")


def reachable(cluster):
    cluster.wait_ready(NAMESPACE)

    def connects():
        try:
            for address in (("mariadb.openstack", 3306), ("rabbitmq-standalone.openstack", 5672)):
                socket.create_connection(address, 5).close()
        except OSError:
            return False
        return True

    cluster.wait_until(connects, "the Services")


@pytest.fixture(scope="module")
def servers(cluster):
    """Both volumes start with what an interrupted first start leaves."""
    cluster.kube.add_namespace(NAMESPACE, {"pod-security.kubernetes.io/enforce": "restricted"})
    deploy(cluster.kube, build(read_site(SITE)))
    claims = ("mariadb-standalone", "rabbitmq-standalone")
    cluster.wait_until(
        lambda: all(
            cluster.kube.get("PersistentVolumeClaim", name, NAMESPACE)["status"]["phase"] == "Bound"
            for name in claims
        )
    )
    maria, queue = (cluster.claim_folder(name, NAMESPACE) for name in claims)
    for torn in (maria / "new/ibdata1", queue / "mnesia/rabbit@localhost/schema.DAT", queue / "first-start"):
        torn.parent.mkdir(parents=True, exist_ok=True)
        torn.write_text("torn")
    cluster.add_node("control", {"openstack-control-plane": "enabled"})
    reachable(cluster)
    return cluster


def test_they_serve_after_an_interrupted_first_start(servers):
    assert sql(password(servers, "mariadb"), "SELECT @@max_allowed_packet") == ((256 * 2**20,),)
    assert [user["name"] for user in rabbit(password(servers, "rabbitmq"), "users")] == ["admin"]
    with socket.create_connection(("memcached.openstack", 11211)) as cache:
        cache.sendall(b"set a 0 0 2\r\nhi\r\nget a\r\nquit\r\n")
        assert b"VALUE a 0 2\r\nhi" in cache.makefile("rb").read()
    assert not servers.crashes()


def test_there_is_no_way_in_without_the_password(servers):
    with pytest.raises(pymysql.OperationalError, match="Access denied"):
        sql("", "SELECT 1")
    with pytest.raises(urllib.error.HTTPError, match="401"):
        rabbit("guest", "users", user="guest")
    (pod,) = servers.pods(NAMESPACE, "application=rabbitmq,component=standalone")
    for erlang_port in (4369, 25672):
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((pod["status"]["podIP"], erlang_port))


def test_data_outlives_the_chart_a_new_password_and_an_upgrade(servers):
    old = {chart: password(servers, chart) for chart in SECRETS}
    sql(old["mariadb"], "CREATE DATABASE kept", "CREATE TABLE kept.t SELECT 42 AS answer")
    rabbit(old["rabbitmq"], "queues/%2F/kept", {"durable": True, "arguments": {"x-queue-type": "quorum"}})

    deploy(servers.kube, build(read_site({"charts": {"memcached": {}}})))
    servers.wait_until(lambda: not servers.pods(NAMESPACE, "component=standalone"))
    servers.wait_ready(NAMESPACE)
    for secret in SECRETS.values():
        servers.kube.patch("Secret", secret, NAMESPACE, {"stringData": {"password": PUNCTUATION}})
    (servers.claim_folder("mariadb-standalone", NAMESPACE) / "version").write_text("10.6.1\n")
    deploy(servers.kube, build(read_site(SITE)))
    reachable(servers)

    assert sql(PUNCTUATION, "SELECT answer FROM kept.t") == ((42,),)
    assert rabbit(PUNCTUATION, "queues/%2F/kept")["type"] == "quorum"
    with pytest.raises(pymysql.OperationalError, match="Access denied"):
        sql(old["mariadb"], "SELECT 1")
    with pytest.raises(urllib.error.HTTPError, match="401"):
        rabbit(old["rabbitmq"], "users")
    assert "upgrading the data from 10.6.1" in servers.logs("mariadb-standalone")
    assert not servers.crashes()
    seen = servers.logs() + str(servers.command_lines)
    assert not [each for each in (*old.values(), "p@ss/w rd") if each in seen]


def test_mariadb_refuses_the_data_of_a_later_series(servers):
    (servers.claim_folder("mariadb-standalone", NAMESPACE) / "version").write_text("99.1.2\n")
    servers.kube.delete("Pod", "mariadb-standalone-0", NAMESPACE)
    servers.wait_until(lambda: "cannot read the data of 99.1.2" in servers.logs("mariadb-standalone"))
