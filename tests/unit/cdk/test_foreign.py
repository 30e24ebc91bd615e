"""Mixins on other libraries' objects."""

import cdk8s
import cdk8s_plus_33 as kplus
import pytest

from constructs_lib import AntiAffinity, Env, Labels, Rbac, Resources, Toleration
from constructs_lib.testing import Manifests

READ_PODS = Rbac(resources=["pods"], verbs=["get"])


@pytest.fixture
def chart():
    return cdk8s.Chart(cdk8s.App(), "mine", namespace="shop")


def web(chart, name="web", **props):
    containers = [kplus.ContainerProps(image="nginx", name="main")]
    return kplus.Deployment(chart, name, metadata={"name": name}, containers=containers, **props)


def workload(chart, name="web"):
    return Manifests.of(cdk8s.Testing.synth(chart)).workload(name)


def tolerate(deployment, key):
    deployment.scheduling.tolerate(kplus.Node.tainted(kplus.NodeTaintQuery.exists(key)))


@pytest.mark.parametrize("scope", ["app", "chart", "workload", "object"])
def test_cdk8s_plus(chart, scope):
    deployment = web(chart)
    target = {
        "app": chart.node.root,
        "chart": chart,
        "workload": deployment,
        "object": cdk8s.ApiObject.of(deployment),
    }
    target[scope].with_(
        READ_PODS, Toleration(key="a"), AntiAffinity(required=True), Labels(labels={"team": "x"})
    )
    result = workload(chart)
    assert result.tolerates("a")
    assert result.can("get", "pods")
    assert result.has_token
    assert result.labels["team"] == "x"
    (term,) = result.pod["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    assert term["labelSelector"] == result.manifest["spec"]["selector"]


def test_the_mixin_shows_in_the_object_at_once(chart):
    deployment = web(chart)
    deployment.with_(Toleration(key="a"))
    assert Manifests.of(deployment).workload("web").tolerates("a")


def test_what_the_user_adds_before_and_after_stays(chart):
    deployment = web(chart)
    tolerate(deployment, "before")
    cdk8s.ApiObject.of(deployment).add_json_patch(cdk8s.JsonPatch.add("/spec/paused", True))
    chart.with_(Toleration(key="mixin"), Env(variables={"A": "b"}))
    tolerate(deployment, "after")
    deployment.add_container(image="second", name="second")
    cdk8s.ApiObject.of(deployment).add_json_patch(cdk8s.JsonPatch.replace("/spec/replicas", 9))
    result = workload(chart)
    assert [each["key"] for each in result.pod["tolerations"]] == ["before", "after", "mixin"]
    assert [each["env"] for each in result.containers] == [[{"name": "A", "value": "b"}]] * 2
    assert (result.manifest["spec"]["paused"], result.replicas) == (True, 9)
    assert workload(chart).manifest == result.manifest


def test_a_change_after_a_synthesis_is_never_lost_in_silence(chart):
    deployment = web(chart)
    chart.with_(Toleration(key="mixin"))
    workload(chart)
    tolerate(deployment, "late")
    with pytest.raises(RuntimeError, match="Test operation failed"):
        workload(chart)


def test_quantities_survive_the_generated_classes(chart):
    web(chart).with_(Resources(requests={"ephemeral-storage": "1Gi"}, limits={"cpu": "3"}))
    resources = workload(chart).containers[0]["resources"]
    assert (resources["requests"]["ephemeral-storage"], resources["limits"]["cpu"]) == ("1Gi", "3")


def test_an_object_added_later_gets_the_mixins(chart):
    web(chart)
    chart.node.root.with_(Toleration(key="a"), READ_PODS)
    later = cdk8s.Chart(chart.node.root, "later", namespace="shop")
    web(later, "late")
    assert workload(later, "late").tolerates("a")
    assert workload(later, "late").can("get", "pods")


def test_an_existing_account_is_kept(chart):
    account = kplus.ServiceAccount(chart, "account", metadata={"name": "mine"})
    web(chart, service_account=account).with_(READ_PODS, Rbac(resources=["secrets"], verbs=["list"]))
    result = workload(chart)
    assert result.account.name == "mine"
    assert result.can("get", "pods")
    assert result.can("list", "secrets")


def test_a_helm_chart(chart, tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: sample, version: 1.0.0}")
    (tmp_path / "templates/job.yaml").write_text(
        """
        apiVersion: batch/v1
        kind: CronJob
        metadata:
          name: {{ .Release.Name }}-nightly
          labels: {app.kubernetes.io/instance: {{ .Release.Name }}, app.kubernetes.io/component: cron}
        spec:
          schedule: 0 0 * * *
          jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: x}]}}}}
        """.replace("\n        ", "\n")
    )
    cdk8s.Helm(chart, "helm", chart=str(tmp_path), release_name="shop")
    chart.with_(Toleration(key="a", only={"chart": "shop", "component": "cron"}), READ_PODS)
    assert workload(chart, "shop-nightly").tolerates("a")
    assert workload(chart, "shop-nightly").can("get", "pods")
