"""Rook's resources on a real API server. Its CRDs would disturb other tests, so it is one of their own."""

import pytest

from constructs_lib.testing import Manifests
from tests.cluster.control_plane import ControlPlane
from tests.cluster.kube import KubeError, has_condition, wait_until
from tests.deploy import deploy
from tests.rook import upstream
from tests.sites import build, full_site

ZONE = "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
MIXINS = [
    {"type": "toleration", "key": "dedicated"},
    {"type": "node-selector", "labels": {"role": "storage"}},
    {"type": "anti-affinity", "topology_key": ZONE, "required": True},
    {"type": "image-mirror", "registry": "mirror.example", "pull_secrets": ["mirror"]},
]


@pytest.fixture(scope="module")
def kube(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("rook")) as plane:
        yield plane.kube


def site(crds):
    found = full_site("rook") | {"cloud": {"ceph": {"rook": {"namespace": "ceph-a"}}}, "mixins": MIXINS}
    found["charts"]["rook"]["crds"] = crds
    return found


def wait_for_crds(kube):
    wait_until(
        lambda: all(has_condition(each, "Established") for each in kube.list("CustomResourceDefinition"))
    )


def test_built_in_crds_keep_every_field_and_have_a_status(kube):
    charts = build(site("built-in"))
    with pytest.raises(KubeError, match="no matches for kind"):
        deploy(kube, charts)
    wait_for_crds(kube)
    deploy(kube, charts)
    assert kube.get("CephCluster", "ceph-a", "ceph-a")["spec"] == next(
        each["spec"] for each in charts["rook"] if each["kind"] == "CephCluster"
    )
    changed = kube.patch("CephCluster", "ceph-a/status", "ceph-a", {"status": {"phase": "Ready"}})
    assert (changed["status"], changed["metadata"]["generation"]) == ({"phase": "Ready"}, 1)

    operator = "rook-ceph-system", "rook-system"
    assert kube.can(*operator, "create", "secrets", within="ceph-b")
    assert kube.can(*operator, "create", "cephconnections.csi.ceph.io")
    assert not kube.can("rook-ceph-osd", "ceph-a", "get", "secrets", within="ceph-b")
    sync = "ceph-clients-sync", "openstack", "get", "secrets"
    assert kube.can(*sync, name="rook-ceph-client-cinder", within="ceph-a")
    assert not kube.can(*sync, name="rook-ceph-mon", within="ceph-a")


def test_every_typed_field_passes_rooks_own_crds(kube):
    charts = build(site([str(upstream("crds.yaml")), "built-in"]))
    everything = [each for chart in charts.values() for each in chart]
    kube.apply(each for each in everything if each["kind"] in ("Namespace", "CustomResourceDefinition"))
    wait_for_crds(kube)
    custom = [
        each for each in everything if "rook.io" in each["apiVersion"] or "bucket" in each["apiVersion"]
    ]
    assert len({each["kind"] for each in custom}) == 12

    def refuses_a_typo(each):
        try:
            kube.apply(each | {"spec": each["spec"] | {"tpyo": 1}}, "--dry-run=server")
        except KubeError as error:
            return "tpyo" in str(error)

    wait_until(lambda: refuses_a_typo(custom[0]), "the schema")
    # Under new names, since an update would excuse a field that it leaves as it was.
    fresh = [
        each | {"metadata": each["metadata"] | {"name": f"new-{each['metadata']['name']}"}} for each in custom
    ]
    kube.apply(fresh)
    for each in fresh:
        stored = kube.get(each["kind"], each["metadata"]["name"], each["metadata"]["namespace"])
        Manifests.of([stored]).assert_has(each["kind"], {"spec": each["spec"]})


def pod_by_rooks_rules(*placements):
    """Later placements add tolerations and replace affinities."""
    pod = {"tolerations": [], "affinity": {}}
    for each in placements:
        pod["tolerations"] += each.get("tolerations", ())
        pod["affinity"] |= {key: value for key, value in each.items() if key.endswith("Affinity")}
    return pod


def test_the_scheduler_places_daemons_where_the_mixins_say(kube):
    taints = [{"key": "dedicated", "effect": "NoSchedule"}]
    kube.add_node("plain", {ZONE: "c", "disk": "ssd"})
    for name in ("a-hdd", "a-ssd", "b-hdd", "b-ssd"):
        kube.add_node(name, {ZONE: name[0], "disk": name[2:], "role": "storage"}, taints)
    on_ssd = {
        REQUIRED: {
            "nodeSelectorTerms": [
                {"matchExpressions": [{"key": "disk", "operator": "In", "values": ["ssd"]}]}
            ]
        }
    }
    not_with_others = {
        REQUIRED: [{"topologyKey": "disk", "labelSelector": {"matchLabels": {"app": "other"}}}]
    }
    placement = {"all": {"podAntiAffinity": not_with_others}, "mon": {"nodeAffinity": on_ssd}}
    cluster = {"placement": placement, "filesystems": [{"name": "fs"}], "object_stores": [{"name": "s3"}]}
    manifests = Manifests.of({"charts": {"rook": {"clusters": [cluster]}}, "mixins": MIXINS * 2})
    placement = manifests.object("CephCluster", "rook-ceph")["spec"]["placement"]
    assert placement["mgr"]["podAntiAffinity"][REQUIRED][0] == not_with_others[REQUIRED][0]

    def nodes(daemon, *placements, **labels):
        """Where three pods go."""
        labels |= {"app": f"rook-ceph-{daemon}"}
        spec = pod_by_rooks_rules(*placements) | {"containers": [{"name": "main", "image": "ceph"}]}
        for number in range(3):
            metadata = {"name": f"{daemon}-{number}", "namespace": "default", "labels": labels}
            kube.create({"kind": "Pod", "metadata": metadata, "spec": spec})

        def decided():
            pods = kube.list("Pod", "default", f"app={labels['app']}")
            return all(each["status"].get("conditions") for each in pods) and pods

        return sorted(each["spec"].get("nodeName", "pending") for each in wait_until(decided))

    assert nodes("mon", placement["all"], placement["mon"]) == ["a-ssd", "b-ssd", "pending"]
    assert {each[0] for each in nodes("osd", placement["all"], placement.get("osd", {}))} <= {"a", "b"}
    mds = manifests.object("CephFilesystem", "fs")["spec"]["metadataServer"]["placement"]
    rgw = manifests.object("CephObjectStore", "s3")["spec"]["gateway"]["placement"]
    for found in (
        nodes("mgr", placement["all"], placement["mgr"]),
        nodes("mds", mds, rook_file_system="fs"),
        nodes("rgw", rgw, rook_object_store="s3"),
    ):
        assert [found[0][0], found[1][0], found[2]] == ["a", "b", "pending"]
