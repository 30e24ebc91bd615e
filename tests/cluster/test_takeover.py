"""The commands of docs/moving-from-helm.md, with Helm and the real API server."""

import os
import re
import subprocess
import sys
from base64 import b64decode
from pathlib import Path

import pytest

from constructs_lib.k8s.scripts.authority import signed
from constructs_lib.testing.sources import read
from tests.cluster.agents import Agents
from tests.cluster.control_plane import ControlPlane
from tests.cluster.kube import wait_until

PAGE = Path(__file__).parents[2] / "docs/moving-from-helm.md"
WORKLOADS = ("Deployment", "DaemonSet", "StatefulSet", "CronJob")
NODES = {"cmp-1": "cmp-1", "cmp-2": "default", "cmp-3": "default", "gpu-1": "gpu-true", "gpu-2": "gpu-true"}
"""Each with the group that it is in."""
UPSTREAM = (
    "keystone glance placement nova neutron cinder heat barbican horizon ironic gnocchi aodh ceilometer "
    "libvirt openvswitch ovn memcached"
)
UPSTREAM_VALUES = {
    "nova": """
release_group: compute
pod: {labels: {default: {team: cloud}, os-api: {tier: front}}}
conf:
  overrides:
    nova_compute:
      hosts: [{name: cmp-1, conf: {nova: {DEFAULT: {reserved_host_memory_mb: 4096}}}}]
      labels: [{label: {key: gpu, values: ["true"]}, conf: {nova: {DEFAULT: {reserved_host_cpus: 2}}}}]
""",
    "neutron": "pod: {labels: {include_app_kubernetes_io: false, neutron-ovs-agent: {tier: wire}}}",
    "glance": "storage: pvc",
    "ovn": "labels: {ovn_controller: {node_selector_key: ovn}}",
}


@pytest.fixture
def kube(tmp_path):
    """The page names its namespace, so this test has a cluster to itself."""
    (tmp_path / "plane").mkdir()
    with ControlPlane(tmp_path / "plane") as plane:
        plane.kube.add_namespace("openstack")
        for name in NODES:
            labels = {"openstack-compute-node": "enabled", "gpu": str(name.startswith("gpu")).lower()}
            plane.kube.add_node(name, labels)
        yield plane.kube


@pytest.fixture
def computes(kube):
    with Agents(kube, "openstack", {"application": "nova", "component": "compute"}) as agents:
        yield agents


def shell(kube, folder, script, releases):
    env = os.environ | {
        "KUBECONFIG": str(kube.kubeconfig),
        "KUBECACHEDIR": f"{kube.kubeconfig}-cache",
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "RELEASES": releases,
    }
    command = ["bash", "-ec", script]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def workloads(kube):
    return {
        (kind, each["metadata"]["name"]): each for kind in WORKLOADS for each in kube.list(kind, "openstack")
    }


def template(workload):
    return workload["spec"].get("jobTemplate", workload)["spec"]["template"]


def as_stored(kube, workload):
    """Its template with the server's defaults, from a dry run of creating it afresh."""
    fresh = workload | {"metadata": {"name": "afresh", "namespace": "openstack"}}
    return template(
        kube.request("POST", kube.path(workload["kind"], None, "openstack") + "?dryRun=All", fresh)
    )


def data(kube):
    kept = [each for kind in ("Secret", "PersistentVolumeClaim") for each in kube.list(kind, "openstack")]
    return {
        each["metadata"]["name"]: (each["metadata"]["uid"], each.get("data"))
        for each in kept
        if each.get("type") != "helm.sh/release.v1"
    }


def addresses(kube):
    return {each["metadata"]["name"]: each["spec"]["clusterIP"] for each in kube.list("Service", "openstack")}


def rolled_node_by_node(computes, owners, before):
    """Each node has a new pod, of the DaemonSet that `owners` names."""
    wait_until(lambda: computes.owners() == owners, "the new pods", explain=computes.owners)
    assert (computes.most_down, computes.most_on_a_node) == (1, 1)
    assert all(
        pod["metadata"]["uid"] != before[n]["metadata"]["uid"] for n, pod in computes.serving().items()
    )


def there_and_back(kube, computes, folder, releases):
    """Returns Helm's workloads that were deleted, and those that were left as they were."""
    *there, back = re.findall(r"^```sh\n(.*?)^```", PAGE.read_text(), re.M | re.S)
    before, kept, served = workloads(kube), data(kube), addresses(kube)
    computes.start_counting(NODES)
    helms, pods = computes.owners(), computes.serving()
    # No kubelet runs the Jobs here.
    shell(kube, folder, "".join(each for each in there if " wait " not in each), releases)

    rolled_node_by_node(computes, {node: f"nova-compute-{group}" for node, group in NODES.items()}, pods)
    live, pods = workloads(kube), computes.serving()
    ours = {(m["kind"], m["metadata"]["name"]): m for m in read([folder / "dist"]) if m["kind"] in WORKLOADS}
    for name, workload in ours.items():
        assert template(live[name]) == as_stored(kube, workload), name
        if name in before:
            assert live[name]["metadata"]["uid"] == before[name]["metadata"]["uid"]
    assert kept.items() <= data(kube).items()
    authority = {key: b64decode(value) for key, value in data(kube)["libvirt-authority"][1].items()}
    assert signed(authority["tls.crt"], authority["tls.key"], "host", ["host"], ["192.0.2.1"])
    assert served.items() <= addresses(kube).items()
    assert shell(kube, folder, "helm list -n openstack -q", releases) == ""
    for service in kube.list("Service", "openstack"):
        selector = service["spec"]["selector"].items()
        # Old pods serve until new ones are ready, but for statsd's, which have another label here.
        for side in (
            (before, live) if service["metadata"]["name"] in served.keys() - {"gnocchi-statsd"} else ()
        ):
            assert any(selector <= template(w)["metadata"]["labels"].items() for w in side.values()), selector

    # Steps 1 and 3 again, as in the next move, when Helm no longer knows these releases.
    saved = {file: file.read_bytes() for file in (folder / "site.yaml", *folder.glob("helm/*/*"))}
    shell(kube, folder, there[0] + there[2], releases)
    assert {file: file.read_bytes() for file in saved} == saved

    shell(kube, folder, re.search(r"^step\(\).*\n", "".join(there), re.M)[0] + back, releases)
    rolled_node_by_node(computes, helms, pods)
    assert {n: template(w) for n, w in workloads(kube).items()} == {n: template(w) for n, w in before.items()}
    assert kept.items() <= data(kube).items()
    assert sorted(shell(kube, folder, "helm list -n openstack -q", releases).split()) == sorted(
        releases.split()
    )
    return {name for _, name in before.keys() - live.keys()}, {name for _, name in live.keys() - ours.keys()}


def test_a_release_is_taken_over_in_place_and_given_back(kube, computes, tmp_path):
    chart = Path(__file__).with_name("helm_chart")
    shell(kube, tmp_path, f"helm install -n openstack nova {chart}", "")
    deleted, left = there_and_back(kube, computes, tmp_path, "nova")
    assert deleted == {"nova-compute-default-0a", "nova-compute-cmp-1-1b", "nova-compute-gpu-2c"}
    assert left == {"nova-backups"}
    assert "kept-as-it-is" not in (tmp_path / "site.yaml").read_text()
    assert (
        kube.get("Secret", "nova-imported", "openstack")["data"]["database.password"]
        == "a2VwdC1hcy1pdC1pcw=="
    )
    shell(kube, tmp_path, f"helm upgrade -n openstack nova {chart}", "")


@pytest.mark.skipif(
    "OPENSTACK_HELM_CHARTS" not in os.environ,
    reason="OPENSTACK_HELM_CHARTS does not name a folder of OpenStack-Helm's charts, ready for helm",
)
def test_openstack_helm_is_taken_over_in_place_and_given_back(kube, computes, tmp_path):
    for name in UPSTREAM.split():
        (tmp_path / "given.yaml").write_text(UPSTREAM_VALUES.get(name, ""))
        # The API server rejects these two objects of upstream's.
        flags = "--set manifests.cron_job_alarms_cleaner=false" if name == "aodh" else ""
        flags += "--set manifests.job_db_sync=false" if name == "ceilometer" else ""
        chart = Path(os.environ["OPENSTACK_HELM_CHARTS"], name)
        shell(
            kube, tmp_path, f"helm install -n openstack {name} {chart} --no-hooks -f given.yaml {flags}", ""
        )
    deleted, left = there_and_back(kube, computes, tmp_path, UPSTREAM)
    # With overrides, upstream's default DaemonSet has a hash in its name too.
    assert {name.rpartition("-")[0] for name in deleted} == {
        f"nova-compute-{group}" for group in ("cmp-1", "gpu", "default")
    }
    assert left == {"ovn-ovsdb-nb", "ovn-ovsdb-sb", "ovn-northd", "gnocchi-resources-cleaner"}
