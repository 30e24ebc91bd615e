"""The anchor's pod and the real kube-scheduler, in a cluster that has no other scheduler."""

import hashlib
import json
import shutil

import pytest
import yaml

from constructs_lib.testing import Manifests
from tests.cluster.kube import has_condition
from tests.live.runner.cluster import Cluster

SYSTEM = "kube-system"
PROFILES = [
    {"name": "default-scheduler"},
    {"name": "packing", "plugin_args": {"NodeResourcesFit": {"scoringStrategy": {"type": "MostAllocated"}}}},
]


class Host:
    """A control-plane host. In the kubelet's place, it keeps a pod for each file in the manifests folder."""

    def __init__(self, cluster):
        self.cluster, self.kube = cluster, cluster.kube
        taints = [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}]
        self.root = cluster.add_node("control", {"kubernetes-scheduler": "enabled"}, taints).root
        self.manifests = self.root / "etc/kubernetes/manifests"
        self.manifests.mkdir(parents=True)
        self.frozen = False

    def wait(self, check, what):
        return self.cluster.wait_until(lambda: self._sync() or check(), what, timeout=300)

    def static_pods(self):
        return self.kube.list("Pod", SYSTEM, "static")

    def _sync(self):
        if self.frozen:
            return
        texts = [each.read_bytes() for each in self.manifests.glob("[!.]*")]
        wanted = {hashlib.sha256(text).hexdigest()[:8]: yaml.safe_load(text) for text in texts}
        running = {pod["metadata"]["labels"]["static"]: pod for pod in self.static_pods()}
        for key in running.keys() - wanted.keys():
            self.kube.delete("Pod", running[key]["metadata"]["name"], SYSTEM)
        for key, pod in wanted.items() if not running else ():
            pod["metadata"] |= {"name": f"static-{key}", "labels": {"static": key}}
            pod["spec"] |= {"nodeName": "control", "automountServiceAccountToken": False}
            self.kube.create(pod)

    def apply(self, anchor=None, **spec):
        spec |= {"profiles": PROFILES, "anchor": {"adopt": True, "period": 1, **(anchor or {})}}
        old = {pod["metadata"]["name"] for pod in self.anchors()}
        self.kube.apply(Manifests.of({"charts": {"kubernetes-scheduler": spec}}))
        new = self.wait(lambda: {pod["metadata"]["name"] for pod in self.anchors()} - old, "a new anchor")
        return new.pop()

    def certify(self, user):
        certificate, key = self.cluster.control_plane.client_certificate(user)
        files = {"tls.crt": certificate, "tls.key": key, "ca.crt": self.kube.ca_file}
        metadata = {"name": "kubernetes-scheduler-tls", "namespace": SYSTEM}
        data = {name: file.read_text() for name, file in files.items()}
        self.kube.apply({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})

    def anchors(self):
        return self.kube.list("Pod", SYSTEM, "component=kubernetes-scheduler-anchor")

    def is_ready(self, name):
        return has_condition(self.kube.get("Pod", name, SYSTEM), "Ready")

    def places(self, name, scheduler):
        container = {"name": "main", "image": "python", "command": ["true"]}
        spec = {"schedulerName": scheduler, "containers": [container], "restartPolicy": "Never"}
        self.kube.create({"kind": "Pod", "metadata": {"name": name, "namespace": "default"}, "spec": spec})
        return self.wait(
            lambda: self.kube.get("Pod", name, "default")["spec"].get("nodeName"), "a placed pod"
        )


@pytest.fixture
def host(tmp_path):
    """With a scheduler as kubeadm leaves it."""
    with Cluster(tmp_path, scheduler=False) as cluster:
        host = Host(cluster)
        cluster.add_node("worker")
        host.certify("system:kube-scheduler")

        (host.root / "kubeadm").mkdir()
        shutil.copy(cluster.kube.ca_file, host.root / "kubeadm/ca.crt")
        kubeconfig = cluster.kube.kubeconfig.read_text().replace(str(cluster.kube.ca_file), "ca.crt")
        (host.root / "kubeadm/conf").write_text(kubeconfig)
        flags = [f"--{each}kubeconfig=/kubeadm/conf" for each in ("", "authentication-", "authorization-")]
        container = {
            "name": "kube-scheduler",
            "image": "registry.k8s.io/kube-scheduler:v1.34.0",
            "command": ["kube-scheduler", "--bind-address=127.0.0.1", *flags],
            "volumeMounts": [{"name": "conf", "mountPath": "/kubeadm"}],
        }
        volume = {"name": "conf", "hostPath": {"path": "/kubeadm"}}
        spec = {"hostNetwork": True, "containers": [container], "volumes": [volume]}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": SYSTEM}, "spec": spec}
        (host.manifests / "kube-scheduler.yaml").write_text(json.dumps(pod))
        host.wait(host.static_pods, "kubeadm's scheduler")
        yield host


def test_life_of_a_scheduler(host):
    logs, manifest = host.cluster.logs, host.manifests / "kubernetes-scheduler.yaml"

    # While the kubelet has not acted, the old scheduler passes every probe, and must not count.
    host.frozen = True
    anchor = host.apply()
    host.wait(lambda: "another scheduler answers" in logs(anchor), "the anchor to tell them apart")
    assert not host.is_ready(anchor)
    host.frozen = False
    host.wait(lambda: host.is_ready(anchor), "the anchor")
    host.wait(lambda: has_condition(host.static_pods()[0], "Ready"), "the static pod's own probe")
    assert list(host.manifests.iterdir()) == [manifest]
    assert host.places("first", "packing") == "worker"
    good = manifest.read_text()

    anchor = host.apply({"timeout": 8}, config={"paralelism": 4})
    host.wait(lambda: "last good files are back" in logs(anchor), "the rollback")
    assert manifest.read_text() == good
    assert host.places("second", "default-scheduler") == "worker"
    assert not host.is_ready(anchor)
    (scheduler,) = host.static_pods()

    anchor = host.apply({"remove_on_stop": True})
    host.wait(lambda: host.is_ready(anchor), "the corrected anchor")
    assert [pod["metadata"]["uid"] for pod in host.static_pods()] == [scheduler["metadata"]["uid"]]

    # With a certificate that has no rights, a scheduler passes /healthz and can place nothing.
    host.certify("nobody")
    host.wait(
        lambda: "/readyz fails" in logs(anchor) and "nobody" in logs("static"), "the API server's refusal"
    )
    host.wait(lambda: any(has_condition(each, "Ready") for each in host.static_pods()), "/healthz")
    host.wait(lambda: not host.is_ready(anchor), "the anchor to hold back")
    host.certify("system:kube-scheduler")
    host.wait(lambda: host.is_ready(anchor), "the renewed certificate")

    host.kube.delete("DaemonSet", "kubernetes-scheduler-anchor", SYSTEM)
    host.wait(lambda: not host.anchors() and not host.static_pods(), "the removal")
    assert not list(host.root.glob("etc/kubernetes/**/tls.key"))
