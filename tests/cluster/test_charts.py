"""Every chart on the real API server: validation, Pod Security, rights, and applying a second time."""

import re
from pathlib import Path

import pytest

from constructs_lib.k8s.names import plain_name
from constructs_lib.k8s.objects import is_kept
from constructs_lib.k8s.pods import containers, pod_template
from tests.cluster.control_plane import ControlPlane
from tests.cluster.kube import KubeError
from tests.deploy import deploy
from tests.sites import CHARTS, all_charts, build, default_site, full_site, objects

DOCS = Path(__file__).parents[2] / "docs"


def built_in(manifests):
    """Custom resources are checked against their own schemas elsewhere."""
    return [
        each
        for each in manifests
        if not re.match(r"gateway\.|cert-manager|.*rook\.io|objectbucket", each["apiVersion"])
    ]


def in_namespace(site, namespace):
    return site | {"cloud": site.get("cloud", {}) | {"namespace": namespace}}


@pytest.fixture(scope="module")
def kube(tmp_path_factory):
    """A cluster of its own, with all charts applied to it while it was empty."""
    with ControlPlane(tmp_path_factory.mktemp("charts"), scheduler=False) as plane:
        deploy(
            plane.kube, {name: built_in(chart) for name, chart in build(all_charts()).items()}, prune=False
        )
        yield plane.kube


@pytest.mark.parametrize("chart", CHARTS)
def test_all_features_pass_strict_validation(kube, chart):
    manifests = built_in(objects(in_namespace(full_site(chart), "full")))
    for namespace in {each["metadata"].get("namespace", "full") for each in manifests}:
        kube.add_namespace(namespace)
    assert kube.apply(manifests, "--dry-run=server").count("(server dry run)") == len(manifests)


def test_ingresses_and_network_policies_pass_strict_validation(kube):
    site = all_charts()
    del site["charts"]["gateway"], site["cloud"]["edge"]
    site["cloud"]["network_policies"] = {"node_networks": ["192.0.2.0/24", "2001:db8::/32"]}
    manifests = [each for each in objects(site) if each["kind"] in ("Ingress", "NetworkPolicy")]
    assert kube.apply(manifests, "--dry-run=server").count("(server dry run)") == len(manifests) > 40


@pytest.mark.parametrize("chart", CHARTS)
def test_pods_are_restricted_unless_the_docs_say_why_not(kube, chart):
    kube.add_namespace("restricted", {"pod-security.kubernetes.io/enforce": "restricted"})
    link = re.search(rf"\[{chart}\]\((.*?)\)", (DOCS / "charts.md").read_text())[1]
    page = (DOCS / link).read_text()
    listed = re.search(r"## Privileged pods\n(.*?)\n## |$", page, re.DOTALL)[1] or ""
    for each in filter(pod_template, build(full_site(chart))[chart]):
        spec = pod_template(each)["spec"] | {"serviceAccountName": "default"}
        claims = each["spec"].get("volumeClaimTemplates", ())
        spec["volumes"] += [{"name": claim["metadata"]["name"], "emptyDir": {}} for claim in claims]
        spec.pop("priorityClassName", None)
        try:
            kube.request(
                "POST",
                "/api/v1/namespaces/restricted/pods?dryRun=All",
                {"metadata": {"name": "x"}, "spec": spec},
            )
        except KubeError as error:
            assert "violates PodSecurity" in str(error)
            names = (plain_name(each), pod_template(each)["spec"]["serviceAccountName"])
            assert any(name in listed for name in names), f"{names[0]} is not in docs/{link}"


WAIT_RIGHTS = {
    "DEPENDENCY_SERVICE": ("list", "endpointslices.discovery.k8s.io"),
    "DEPENDENCY_JOBS_JSON": ("list", "jobs.batch"),
    "DEPENDENCY_POD_JSON": ("list", "pods"),
}
NEVER = [
    ("list", "secrets"),
    ("get", "secrets"),
    ("update", "secrets"),
    ("create", "pods"),
    ("create", "pods/exec"),
    ("delete", "persistentvolumeclaims"),
]


def test_each_account_can_do_what_it_needs_and_no_more(kube):
    for chart, manifests in build(all_charts()).items():
        for each in filter(pod_template, manifests if chart != "rook" else ()):
            pod = pod_template(each)["spec"]
            account = pod["serviceAccountName"], each["metadata"]["namespace"]
            env = {variable["name"] for container in containers(pod) for variable in container.get("env", ())}
            for variable, right in WAIT_RIGHTS.items():
                if variable in env or each["kind"] == "Deployment":
                    assert kube.can(*account, *right) == (variable in env), (account, right)
            assert [right for right in NEVER if kube.can(*account, *right)] == [], account
            assert not kube.can(*account, "list", "pods", within="default"), account
            creates = "cdk8s-openstack.io/creates-secrets" in each["metadata"].get("annotations", {})
            assert kube.can(*account, "create", "secrets") == creates, account


def test_a_changed_output_applies_over_the_old_and_going_back_runs_the_old_jobs(kube):
    def apply(site):
        charts = {name: built_in(chart) for name, chart in build(site).items()}
        report = deploy(kube, charts)
        wanted = {
            each["metadata"]["name"] for chart in charts.values() for each in chart if each["kind"] == "Job"
        }
        live = [each for each in kube.list("Job") if "ownerReferences" not in each["metadata"]]
        assert {each["metadata"]["name"] for each in live} == wanted
        return wanted, report

    first = {each["metadata"]["name"] for each in objects(all_charts()) if each["kind"] == "Job"}
    site = all_charts()
    site["cloud"]["release"] = "2026.2"
    site["charts"]["nova"]["compute"] = {"overrides": [{"name": "a", "hosts": ["a"]}]}
    site["mixins"] = [{"type": "labels", "labels": {"team": "x"}}, {"type": "toleration", "key": "a"}]
    second, _ = apply(site)
    assert not first & second
    assert kube.get("DaemonSet", "nova-compute-a", "openstack")
    again, report = apply(all_charts())
    assert again == first
    assert "daemonset.apps/nova-compute-a pruned" in report


def test_pruning_a_chart_leaves_what_holds_data(kube):
    charts = {"memcached": {}, "mariadb": {}, "ceph-osd": default_site("ceph-osd")["charts"]["ceph-osd"]}
    charts["ceph-osd"].pop("namespace", None)
    site = {"cloud": {"namespace": "pruned"}, "charts": charts}
    deploy(kube, build(site), cloud="pruned")
    kept = [each for each in objects(site) if is_kept(each)]
    assert {"Namespace", "DaemonSet", "PersistentVolumeClaim"} <= {each["kind"] for each in kept}
    deploy(kube, build(site | {"charts": {"memcached": {}}}), cloud="pruned")
    assert [each["metadata"]["name"] for each in kube.list("StatefulSet", "pruned")] == [
        "memcached-memcached"
    ]
    assert kube.list("Deployment", "openstack"), "another cloud's objects were pruned"
    for each in kept:
        live = kube.get(each["kind"], each["metadata"]["name"], each["metadata"].get("namespace"))
        assert "deletionTimestamp" not in live["metadata"]
