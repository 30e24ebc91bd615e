import subprocess
import sys

import pytest

from constructs_lib.testing import Manifests, NotFound, node
from tests.unit.samples import (
    RBAC,
    account,
    binding,
    config_map,
    mounting,
    obj,
    rule,
    secret,
    service,
    workload,
    written,
)

SITE = {
    "charts": {"nova": {"conf": {"DEFAULT": {"cpu_allocation_ratio": 4.0, "instance_name_template": "a$b"}}}},
    "mixins": [{"type": "toleration", "key": "dedicated", "value": "cloud", "effect": "NoSchedule"}],
}


@pytest.fixture(scope="module")
def site():
    return Manifests.of(SITE)


def test_a_workload_of_a_site_answers(site):
    scheduler = site.workload("nova-scheduler")
    assert (scheduler.kind, scheduler.chart, scheduler.component) == ("Deployment", "nova", "scheduler")
    assert scheduler.containers[0]["image"] in scheduler.images
    assert scheduler.conf["DEFAULT"]["cpu_allocation_ratio"] == "4.0"
    assert scheduler.conf["DEFAULT"]["instance_name_template"] == "a$b"
    assert "of Secret" in scheduler.conf["DEFAULT"]["transport_url"]
    assert scheduler.tolerates("dedicated") and scheduler.tolerates("dedicated", "cloud", "NoSchedule")
    assert not scheduler.tolerates("dedicated", "other")
    assert not scheduler.tolerates("dedicated", effect="NoExecute")
    assert scheduler.waits_for("nova-credentials") and not scheduler.waits_for("nova-compute-default")
    assert scheduler.can("list", "jobs") and not scheduler.can("delete", "pods")


def test_runs_on(site):
    control = {"openstack-control-plane": "enabled"}
    nodes = [
        node("plain"),
        node("ours", control, taints=["dedicated=cloud:NoSchedule"]),
        node("theirs", control, taints=["dedicated=other:NoSchedule"]),
        node("tiny", control, allocatable={"cpu": "1", "memory": "1Mi"}),
    ]
    assert site.workload("nova-scheduler").runs_on(nodes) == ["ours"]


def test_queries(site):
    assert site.workload("nova-db-sync").kind == "Job"
    assert "nova-db-sync" in site and "nova-db" not in site
    assert [each.name for each in site.behind("nova-api")] == ["nova-api-osapi"]
    assert [each.name for each in site.workloads(chart="nova", kind="DaemonSet")] == ["nova-compute-default"]
    assert site.object("Service", "nova-api") in site.objects("Service")


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda site: site.workload("nova-schedular"), "did you mean `nova-scheduler`?"),
        (
            lambda site: site.workload("nova-scheduler", namespace="x"),
            "there is Deployment openstack/nova-sch",
        ),
        (lambda site: site.workloads(component="schedule"), "did you mean `scheduler`?"),
        (lambda site: site.objects("Servcie"), "did you mean `Service`?"),
        (lambda site: site.workload("nova-scheduler").conf["DEFAULTS"], "did you mean `DEFAULT`?"),
        (lambda site: site.workload("nova-scheduler").conf["DEFAULT"]["cpu_ratio"], "`cpu_allocation_ratio`"),
        (lambda site: site.workload("nova-scheduler").container("int"), "did you mean `init`?"),
    ],
)
def test_a_miss_shows_the_nearest_match(site, ask, words):
    with pytest.raises(NotFound) as error:
        ask(site)
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("verb", "resource", "words"), [("lsit", "pods", "`list`"), ("get", "pod", "`pods`")]
)
def test_a_misspelt_request_is_not_simply_denied(site, verb, resource, words):
    with pytest.raises(ValueError, match=f"did you mean {words}"):
        site.workload("nova-scheduler").can(verb, resource)


def test_can_does_not_guess_at_a_role_from_outside():
    pod = workload("a", serviceAccountName="a")
    assert (
        Manifests.of([pod, binding("a", "cluster-admin", "ClusterRole")]).workload("a").can("delete", "pods")
    )
    with pytest.raises(LookupError, match="depends on ClusterRole edit"):
        Manifests.of([pod, binding("a", "edit", "ClusterRole")]).workload("a").can("delete", "pods")


def test_an_aggregated_role_has_the_rules_of_its_parts():
    whole = {"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {"part": "yes"}}]}}
    objects = [
        workload("a", serviceAccountName="a"),
        binding("a", "whole", "ClusterRole"),
        obj("ClusterRole", "whole", f"{RBAC}/v1", labels={"part": "yes"}, **whole),
        obj("ClusterRole", "part", f"{RBAC}/v1", labels={"part": "yes"}, rules=[rule("get", "pods")]),
        *account("other", rule("get", "secrets")),
    ]
    pod = Manifests.of(objects).workload("a")
    assert pod.can("get", "pods") and not pod.can("get", "secrets")


def test_assert_has_shows_how_the_nearest_object_differs():
    manifests = Manifests.of([service("a"), service("b", type="NodePort", ports=[{"port": 1}, {"port": 2}])])
    manifests.assert_has("Service", {"spec": {"ports": [{"port": 2}], "clusterIP": None}})
    with pytest.raises(AssertionError) as error:
        manifests.assert_has("Service", {"spec": {"type": "NodePort", "ports": [{"port": 3}]}})
    assert (
        str(error.value)
        == "no Service matches. The nearest is Service cloud/b:\n  spec.ports[0].port: is 1, not 3"
    )


def test_config_as_openstack_helm_mounts_it():
    main = "[pci]\nalias = a\nalias = b\n[DEFAULT]\ndebug = false"
    etc = secret("etc", {"nova-compute.conf": main, "nova.conf": "[DEFAULT]\nhost = unmounted"})
    more = secret("more", {"nova_extra.conf": "[DEFAULT]\ndebug = true"})
    pod = mounting(etc, "/etc/nova/nova.conf", subPath="nova-compute.conf")
    pod["volumes"].append({"name": "more", "projected": {"sources": [{"secret": {"name": "more"}}]}})
    pod["container"]["volumeMounts"].insert(0, {"name": "more", "mountPath": "/etc/nova/nova.conf.d/"})
    compute = Manifests.of([etc, more, workload("compute", **pod)]).workload("compute")
    assert compute.conf == {"pci": {"alias": ["a", "b"]}, "DEFAULT": {"debug": "true"}}
    assert compute.files["/etc/nova/nova.conf"] == main
    assert compute.ini("nova_extra.conf") == {"DEFAULT": {"debug": "true"}}


def test_a_folder_is_read_to_any_depth_without_its_hidden_files(tmp_path):
    (tmp_path / "deep").mkdir()
    written(tmp_path / "deep" / "a.yml", [config_map("a", {})])
    written(tmp_path / ".hidden.yaml", [config_map("b", {})])
    (tmp_path / "cdk8s.yaml").write_text("language: python")
    assert list(Manifests.of(tmp_path)) == [config_map("a", {})]


def test_an_app_and_a_chart_give_what_cdk8s_synthesizes():
    from cdk8s import App, Testing

    from constructs_lib import Nova, Toleration

    app = App()
    nova = Nova(app, "nova")
    app.with_(Toleration(key="dedicated"))
    assert Manifests.of(app).workload("nova-scheduler").tolerates("dedicated")
    assert sorted(Manifests.of(nova), key=identity) == sorted(Testing.synth(nova), key=identity)


def identity(manifest):
    return manifest["kind"], manifest["metadata"]["name"]


def test_a_site_needs_no_node():
    script = (
        f"import sys, constructs_lib.testing as t; t.Manifests.of({SITE}); assert 'jsii' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, env={"PATH": ""})


def test_what_a_workload_answers_can_be_a_snapshot(snapshot):
    etc = config_map("etc", {"nova.conf": "[DEFAULT]\ndebug = true"})
    manifests = Manifests.of([etc, workload("a", **mounting(etc))])
    assert manifests.workload("a").conf == snapshot
    assert list(manifests) == snapshot


def test_a_misspelt_question_is_not_simply_false(site):
    scheduler = site.workload("nova-scheduler")
    with pytest.raises(NotFound, match="did you mean `nova-db-sync`"):
        scheduler.waits_for("nova-db-synk")
    assert not scheduler.waits_for("nova-api") and not scheduler.waits_for("glance-db-sync")
    with pytest.raises(ValueError, match="did you mean `NoSchedule`"):
        scheduler.tolerates("dedicated", effect="NoShedule")
    with pytest.raises(ValueError, match="not a taint's key"):
        scheduler.tolerates("dedicated:NoSchedule")


def test_runs_on_takes_a_single_node(site):
    assert site.workload("nova-scheduler").runs_on(node("a", {"openstack-control-plane": "enabled"})) == ["a"]
