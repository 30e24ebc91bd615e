"""The other cluster tests mean something only if this cluster can say no."""

import pytest

from tests.cluster.kube import KubeError, wait_until


def test_an_unknown_field_is_refused(kube):
    with pytest.raises(KubeError, match="unknown field"):
        kube.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "typo"}, "dta": {}})


def test_an_account_has_only_the_rights_it_is_given(kube):
    namespace = kube.add_namespace("plane-rights")
    token = kube.token("default", namespace)
    with pytest.raises(KubeError, match="forbidden"):
        kube.request("GET", kube.path("Job", None, namespace), token=token)
    kube.kubectl("-n", namespace, "create", "role", "jobs", "--verb=list", "--resource=jobs")
    kube.kubectl(
        "-n",
        namespace,
        "create",
        "rolebinding",
        "jobs",
        "--role=jobs",
        f"--serviceaccount={namespace}:default",
    )
    wait_until(lambda: kube.can("default", namespace, "list", "jobs.batch"))
    assert not kube.can("default", namespace, "list", "jobs.batch", within="default")


def test_pods_are_placed_around_a_taint(kube, add_node):
    namespace = kube.add_namespace("plane-placing")
    add_node("plane-tainted", {"test": "plane"}, [{"key": "dedicated", "effect": "NoSchedule"}])
    add_node("plane-free", {"test": "plane"})
    spec = {"nodeSelector": {"test": "plane"}, "containers": [{"name": "c", "image": "none"}]}
    kube.create({"kind": "Pod", "metadata": {"name": "p", "namespace": namespace}, "spec": spec})
    assert wait_until(lambda: kube.get("Pod", "p", namespace)["spec"].get("nodeName")) == "plane-free"
