"""Where the real scheduler and controllers put pods, and what the real API server stores."""

import itertools

import cdk8s
import pytest

from constructs_lib import Annotations, Cloud, Env, Nova
from constructs_lib.k8s.yaml import dump
from tests.cluster.kube import wait_until
from tests.sites import objects

CONTROL = {"openstack-control-plane": "enabled"}
COMPUTE = {"openstack-compute-node": "enabled"}
ZONE = "topology.kubernetes.io/zone"
_numbers = itertools.count()


class Deployed:
    """nova, in a namespace of its own."""

    def __init__(self, kube):
        self.kube, self.namespace = kube, f"placement-{next(_numbers)}"

    def apply(self, nova, *mixins, only=None):
        manifests = objects(
            {"cloud": {"namespace": self.namespace}, "charts": {"nova": nova}, "mixins": list(mixins)}
        )
        wanted = [
            e
            for e in manifests
            if not only or e["kind"] == "Namespace" or e["metadata"]["name"].startswith(only)
        ]
        self.kube.apply(dump(wanted))

    def pods(self, selector=""):
        """Those that run or wait. No kubelet confirms that the others have stopped, so this does."""
        pods = self.kube.list("Pod", self.namespace, selector)
        for each in pods:
            if "deletionTimestamp" in each["metadata"]:
                self.kube.delete("Pod", each["metadata"]["name"], self.namespace, now=True)
        return [each for each in pods if "deletionTimestamp" not in each["metadata"]]

    def report_ready(self):
        for each in self.pods():
            if "nodeName" in each["spec"] and each["status"]["phase"] != "Running":
                status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
                self.kube.patch(
                    "Pod", f"{each['metadata']['name']}/status", self.namespace, {"status": status}
                )


@pytest.fixture
def nova(kube):
    deployed = Deployed(kube)
    yield deployed
    for kind in ("Deployment", "DaemonSet", "Job", "CronJob"):
        kube.delete(kind, None, deployed.namespace)
    kube.delete("Pod", None, deployed.namespace, now=True)


def refusal(pod):
    return next(
        (
            c.get("message", "")
            for c in pod["status"].get("conditions", ())
            if c.get("reason") == "Unschedulable"
        ),
        "",
    )


def test_on_tainted_nodes_pods_wait_until_one_toleration_places_them_all(nova, add_node):
    add_node("tainted", CONTROL | COMPUTE, [{"key": "dedicated", "effect": "NoSchedule"}])
    nova.apply({})
    wait_until(
        lambda: len(pods := nova.pods()) >= 16 and all("untolerated taint" in refusal(each) for each in pods)
    )
    components = {each["metadata"]["labels"]["component"] for each in nova.pods()}
    assert "compute" not in components
    nova.apply({}, {"type": "toleration", "key": "dedicated", "effect": "NoSchedule"})

    def placed():
        return {each["metadata"]["labels"]["component"] for each in nova.pods() if "nodeName" in each["spec"]}

    wait_until(lambda: placed() >= components | {"compute"}, "a pod of every component on the node")


def test_required_anti_affinity_spreads_over_zones_and_lets_a_rollout_finish(nova, add_node):
    # The largest nodes share a zone, so nothing but the rule would spread the pods.
    for name, cpu in (("a-1", "256"), ("a-2", "256"), ("a-3", "256"), ("b-1", "1"), ("c-1", "1")):
        add_node(name, CONTROL | {ZONE: name[0]}, capacity={"cpu": cpu})
    apart = {"type": "anti-affinity", "topology_key": ZONE, "required": True}

    def zones(image):
        nova.report_ready()
        pods = nova.pods()
        done = all(each["spec"]["containers"][0]["image"] == image for each in pods)
        return done and sorted(each["spec"].get("nodeName", "-")[0] for each in pods)

    for image in ("nova:1", "nova:2"):
        nova.apply({"scheduler": {"replicas": 3, "image": image}}, apart, only="nova-scheduler")
        wait_until(lambda image=image: zones(image) == ["a", "b", "c"], f"one pod of {image} in each zone")
    nova.apply({"scheduler": {"replicas": 4, "image": "nova:2"}}, apart, only="nova-scheduler")
    wait_until(
        lambda: any("anti-affinity" in refusal(each) for each in nova.pods()), "the fourth pod to be refused"
    )


def test_each_node_gets_exactly_one_nova_compute(nova, add_node):
    nodes = {
        "plain": ({}, "default"),
        "node1": ({"gpu": "yes"}, "named"),
        "node10": ({}, "default"),
        "gpu": ({"gpu": "yes"}, "gpu"),
        "both": ({"gpu": "yes", "size": "large", "disk": "ssd"}, "large"),
        "half": ({"gpu": "yes", "size": "large"}, "gpu"),
        "other": ({"size": "large", "disk": "hdd"}, "default"),
    }
    for name, (labels, _) in nodes.items():
        add_node(name, COMPUTE | labels)
    add_node("no-compute", {"gpu": "yes"})

    def owners():
        nova.report_ready()
        return sorted(
            (each["spec"].get("nodeName", ""), each["metadata"]["ownerReferences"][0]["name"])
            for each in nova.pods()
        )

    nova.apply({}, only="nova-compute")
    wait_until(lambda: owners() == sorted((name, "nova-compute-default") for name in nodes))
    overrides = [
        {"name": "named", "hosts": ["node1"]},
        {"name": "gpu", "labels": {"gpu": "yes"}},
        {"name": "large", "labels": {"size": "large", "disk": "ssd"}},
    ]
    nova.apply({"compute": {"overrides": overrides}}, only="nova-compute")
    expected = sorted((name, f"nova-compute-{group}") for name, (_, group) in nodes.items())
    wait_until(lambda: owners() == expected, "one pod on each node", explain=lambda: str(owners()))
    assert sum(
        each["status"]["desiredNumberScheduled"] for each in nova.kube.list("DaemonSet", nova.namespace)
    ) == len(nodes)


@pytest.mark.parametrize("writer", ["oscdk", "cdk8s"])
def test_the_api_server_stores_text_as_text(nova, writer):
    texts = {
        f"k{n}": text
        for n, text in enumerate(["0o555", "1e3", "y", "089", "=", "<<", "0X1F", "1_e3", "0b1", "~", "+.5"])
    }
    if writer == "oscdk":
        nova.apply({}, {"type": "annotations", "annotations": texts}, {"type": "env", "variables": texts})
    else:
        app = cdk8s.App()
        Nova(app, "nova", cloud=Cloud(namespace=nova.namespace))
        app.with_(Annotations(annotations=texts), Env(variables=texts))
        nova.kube.apply(app.synth_yaml())
    template = nova.kube.get("Deployment", "nova-scheduler", nova.namespace)["spec"]["template"]
    assert texts.items() <= template["metadata"]["annotations"].items()
    assert (
        texts.items()
        <= {each["name"]: each["value"] for each in template["spec"]["containers"][0]["env"]}.items()
    )
