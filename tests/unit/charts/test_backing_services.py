"""The mariadb, rabbitmq and memcached charts, and the settings of a cloud that replace them."""

import pytest

from constructs_lib import SpecError
from constructs_lib.testing import Manifests

TLS = {"queue": {"tls": {"secret": "mine"}}}


def site(charts, **cloud):
    return Manifests.of({"cloud": cloud, "charts": charts})


def secret_of(workload, variable):
    (found,) = [each for each in workload.containers[0]["env"] if each["name"] == variable]
    return tuple(found["valueFrom"]["secretKeyRef"][field] for field in ("name", "key"))


@pytest.mark.parametrize(
    ("charts", "cloud", "message"),
    [
        ({"mariadb": {}}, {"database": {"host": "db"}}, "contradicts `cloud.database`"),
        ({"mariadb": {}}, {"database": {"operator": "db"}}, "contradicts `cloud.database`"),
        ({"rabbitmq": {}}, {"queue": {"hosts": ["mq"]}}, "contradicts `cloud.queue`"),
        ({"rabbitmq": {}}, {"queue": {"operator": "mq"}}, "contradicts `cloud.queue`"),
        ({"memcached": {}}, {"cache": {"hosts": ["mc"]}}, "contradicts `cloud.cache.hosts`"),
        ({"nova": {}}, {"database": {"host": "db", "operator": "db"}}, "operator: contradicts `host`"),
        ({"nova": {}}, {"queue": {"hosts": ["mq"], "operator": "mq"}}, "operator: contradicts `hosts`"),
        ({"nova": {}}, {"queue": {"operator": "mq", "admin_user": "me"}}, "needs `admin_password`"),
        ({"mariadb": {"storage": {"claim": "mine", "size": "1Gi"}}}, {}, "claim: contradicts `size`"),
        ({"mariadb": {"conf": {"datadir": "/tmp"}}}, {}, "conf.datadir: is set by the chart"),
        ({"rabbitmq": {"conf": {"default_pass": "x"}}}, {}, "conf.default_pass: is set by the chart"),
        ({"rabbitmq": {"conf": {"cluster_name": "a#b"}}}, {}, "starts a comment"),
        ({"rabbitmq": {"conf": {"management.tcp.port": 80}}}, {}, "port: is set by the chart"),
        ({"rabbitmq": {"conf": {"listeners.ssl.default": 5000}}}, TLS, "default: is set by the chart"),
        ({"memcached": {"release_name": "a" * 43}}, {}, "release_name: no pod could start"),
        ({"memcached": {"server": {"resources": {"limits": {"memory": "1Gi"}}}}}, {}, "would kill the pod"),
    ],
)
def test_contradictions_are_errors(charts, cloud, message):
    with pytest.raises(SpecError, match=message):
        site(charts, **cloud)


@pytest.mark.parametrize(("chart", "section"), [("mariadb", "database"), ("rabbitmq", "queue")])
def test_a_named_admin_secret_is_used_and_not_generated(chart, section):
    manifests = site({chart: {}}, **{section: {"admin_password": {"secret": "mine", "key": "k"}}})
    (server,) = manifests.workloads(chart=chart)
    assert secret_of(server, "ADMIN_PASSWORD") == ("mine", "k")


@pytest.mark.parametrize("chart", ["mariadb", "rabbitmq"])
def test_the_claim_follows_the_storage_settings(chart):
    manifests = site({chart: {"storage": {"size": "7Gi", "storage_class": "fast"}}})
    claim = manifests.object("PersistentVolumeClaim", f"{chart}-standalone")["spec"]
    assert (claim["storageClassName"], claim["resources"]["requests"]) == ("fast", {"storage": "7Gi"})


def test_rabbitmqs_certificate_names_the_host_that_clients_call():
    manifests = site({"rabbitmq": {}, "nova": {}}, queue={"tls": {"issuer": "ca"}})
    (host,) = manifests.object("Certificate", "rabbitmq-tls")["spec"]["dnsNames"]
    assert manifests.workload("nova-rabbit-init").settings["url"] == f"https://{host}:15671"
    assert [each.name for each in manifests.behind(host.partition(".")[0])] == ["rabbitmq-standalone"]


def test_mariadb_options_merge_and_stay_text():
    conf = {"max_connections": None, "slow_query_log": True, "init_connect": "SET @a = '#; b'"}
    command = site({"mariadb": {"conf": conf}}).workload("mariadb-standalone").containers[0]["command"]
    assert {"--slow_query_log=1", "--init_connect=SET @a = '#; b'"} <= set(command)
    assert not [word for word in command if "max_connections" in word]


def test_an_operators_cluster_needs_only_its_name():
    manifests = site({"nova": {}}, database={"operator": "galera"}, queue={"operator": "rabbit"})
    database, queue = (manifests.workload(f"nova-{name}-init") for name in ("db", "rabbit"))
    assert database.settings["host"] == "galera-primary.openstack.svc.cluster.local"
    assert secret_of(database, "ADMIN_PASSWORD") == ("galera-root", "password")
    assert queue.settings["url"] == "http://rabbit.openstack.svc.cluster.local:15672"
    assert secret_of(queue, "ADMIN_USER") == ("rabbit-default-user", "username")
    assert secret_of(queue, "ADMIN_PASSWORD") == ("rabbit-default-user", "password")
    conductor = manifests.workload("nova-conductor")
    assert conductor.waits_for("galera-primary")
    assert conductor.waits_for("rabbit")
    assert conductor.conf["oslo_messaging_rabbit"]["rabbit_quorum_queue"].lower() == "true"
