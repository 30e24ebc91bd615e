"""What `cloud.ceph` adds, on real Ceph: the Job for an external cluster, and the copies from Rook."""

import pytest

from constructs_lib.k8s.objects import copied
from constructs_lib.k8s.pods import references
from tests.cluster.kube import has_condition
from tests.live.ceph.cluster import CephCluster
from tests.sites import build

CHARTS = {"cinder": {}, "glance": {"stores": {"rbd": {"type": "rbd"}}}}
USERS = {"glance": "glance-api", "cinder": "cinder-volume"}


@pytest.fixture(scope="module")
def ceph(cluster, tmp_path_factory):
    cluster.add_node("control", {"openstack-control-plane": "enabled"})
    with CephCluster(tmp_path_factory.mktemp("ceph"), cluster.network.gateway, osds=1) as running:
        running.tell("config", "set", "global", "osd_pool_default_size", "1")
        yield running


class Cloud:
    def __init__(self, cluster, namespace, **ceph):
        self.cluster, self.kube, self.namespace = cluster, cluster.kube, cluster.kube.add_namespace(namespace)
        self.charts = build({"cloud": {"namespace": namespace, "ceph": ceph}, "charts": CHARTS})
        self.conf = "/etc/{}/ceph/ceph.conf" if "mon_hosts" in ceph else "/opt/ceph/ceph.conf"

    def start(self, user):
        """A service's pod with its own files and variables, idle, so that it needs no database."""
        by_name = {(each["kind"], each["metadata"]["name"]): each for each in self.charts[user]}
        pod = copied(by_name["Deployment", USERS[user]]["spec"]["template"]["spec"])
        pod["initContainers"] = [each for each in pod["initContainers"] if each["name"] == "config"]
        main = {key: value for key, value in pod["containers"][0].items() if not key.endswith("Probe")}
        pod |= {"containers": [main | {"command": ["sleep", "inf"]}], "serviceAccountName": "default"}
        others = {each.name for each in references(pod) if each.kind == "Secret" and "ceph" not in each.name}
        self.kube.apply(
            [
                *(each for each in self.charts[user] if each["kind"] == "ConfigMap"),
                *(secret(name, self.namespace, password="unused") for name in others),
                {"apiVersion": "v1", "kind": "Pod", "metadata": self._named(user), "spec": pod},
            ]
        )

    def run(self, user, program, *words, check=True):
        name = self._named(user)["name"]
        self.cluster.wait_until(
            lambda: has_condition(self.kube.get("Pod", name, self.namespace), "Ready"), name
        )
        login = ["--id", user, "--conf", self.conf.format(user)]
        return self.cluster.exec(name, program, *login, *words, check=check)

    def _named(self, user):
        return {"name": f"{self.namespace}-{user}", "namespace": self.namespace}


def secret(name, namespace, **data):
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}


def test_a_job_prepares_an_external_cluster(cluster, ceph):
    ceph.add_pool("vms")
    ceph.keyring("client.cinder", mon="allow r", osd="profile rbd pool=earlier", mds="allow r")
    earlier_key, admin_key = (ceph.tell("auth", "get-key", f"client.{each}") for each in ("cinder", "admin"))
    pools = {"vms": {"replicas": 2}, "ssd": {"replicas": 2, "failure_domain": "osd"}}
    cloud = Cloud(cluster, "external", mon_hosts=[ceph.address], admin_key={"secret": "admin"}, pools=pools)
    cloud.kube.apply([secret("admin", "external", password=admin_key + "\n"), *cloud.charts["ceph-clients"]])
    for user in USERS:
        cloud.start(user)
    cluster.wait_ready("external", timeout=300)

    sizes = {each["pool_name"]: each["size"] for each in ceph.ask("osd", "dump")["pools"]}
    assert sizes.items() >= {"vms": 1, "ssd": 2, "cinder.backups": 1}.items()
    assert ceph.ask("osd", "pool", "get", "ssd", "crush_rule")["crush_rule"] == "ssd"
    (cinder,) = ceph.ask("auth", "get", "client.cinder")
    assert (cinder["key"], cinder["caps"]["mds"]) == (earlier_key, "allow r")
    assert cinder["caps"]["osd"].startswith("profile rbd pool=earlier, ")

    cloud.run("glance", "rbd", "create", "--size=4M", "glance.images/cirros")
    cloud.run("glance", "rbd", "snap", "create", "glance.images/cirros@snap")
    cloud.run("glance", "rbd", "snap", "protect", "glance.images/cirros@snap")
    cloud.run("cinder", "rbd", "clone", "glance.images/cirros@snap", "cinder.volumes/volume")
    assert ceph.run("rbd", "ls", "cinder.volumes").split() == ["volume"]
    for user, *command in (
        ("cinder", "rbd", "create", "--size=4M", "glance.images/forged"),
        ("cinder", "rbd", "ls", "cinder.backups"),
        ("glance", "rbd", "export", "cinder.volumes/volume", "/tmp/volume"),
    ):
        assert "not permitted" in cloud.run(user, *command, check=False).stderr, command
    cloud.run("cinder", "rbd", "rm", "cinder.volumes/volume")
    cloud.run("glance", "rbd", "snap", "unprotect", "glance.images/cirros@snap")

    before = ceph.ask("auth", "ls")
    cloud.kube.delete("Job", None, "external")
    cloud.kube.apply(cloud.charts["ceph-clients"])
    cluster.wait_until(
        lambda: [each for each in cloud.kube.list("Job", "external") if has_condition(each, "Complete")]
    )
    assert ceph.ask("auth", "ls") == before
    assert cluster.logs("ceph-clients-set-up").count("secrets/ceph-client-cinder written") == 1
    assert cluster.crashes() == []
    assert not [key for key in (admin_key, earlier_key) if key in cluster.logs() + str(cluster.command_lines)]


def test_keys_and_monitors_follow_rook(cluster, ceph):
    """The test stands in for the operator."""
    cloud = Cloud(cluster, "beside-rook", rook={})
    kube = cloud.kube
    kube.add_namespace("rook-ceph")
    kube.apply([each for each in cloud.charts["ceph-clients"] if "rook.io" not in each["apiVersion"]])
    cloud.start("glance")
    cluster.wait_until(lambda: "waiting for Rook" in cluster.logs("ceph-clients-sync"), "the first look")

    def monitors(text):
        metadata = {"name": "rook-ceph-mon-endpoints", "namespace": "rook-ceph"}
        kube.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"data": text}})

    # No monitor listens on port 1, and the client is not started before the address is right.
    monitors(f"a={ceph.address}:1")
    kube.apply(secret("ceph-client-cinderbackup", "beside-rook", key="someone else's"))
    for each in (each for each in cloud.charts["ceph-clients"] if each["kind"] == "CephClient"):
        name = each["metadata"]["name"]
        ceph.tell("auth", "rm", f"client.{name}")
        ceph.keyring(f"client.{name}", **each["spec"]["caps"])
        key = ceph.tell("auth", "get-key", f"client.{name}")
        kube.apply(secret(f"rook-ceph-client-{name}", "rook-ceph", userID=name, userKey=key))
    cluster.wait_until(lambda: "ceph-client-cinderbackup is not ours" in cluster.logs("ceph-clients-sync"))
    assert not kube.get("Deployment", "ceph-clients-sync", "beside-rook")["status"].get("readyReplicas")
    kube.delete("Secret", "ceph-client-cinderbackup", "beside-rook")

    def seen():
        return cloud.run("glance", "ceph-conf", "--lookup", "mon_host").stdout

    assert f"{ceph.address}:1]" in seen()
    monitors(f"b={ceph.address}:6789")
    cluster.wait_until(lambda: ":6789" in seen(), "the pod's ceph.conf")
    assert ceph.fsid in cloud.run("glance", "ceph", "fsid").stdout
    cluster.wait_ready("beside-rook", timeout=300)
    assert cluster.crashes() == []
