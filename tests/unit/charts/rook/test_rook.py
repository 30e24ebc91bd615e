import itertools

import pytest
import yaml

from constructs_lib import SpecError
from constructs_lib.k8s.names import PRUNE
from constructs_lib.testing import Manifests
from tests.rook import upstream
from tests.sites import full_site, objects


def rook(mixins=(), **spec):
    return Manifests.of({"charts": {"rook": spec}, "mixins": list(mixins)})


def body(kind, name, **cluster):
    return rook(clusters=[cluster]).object(kind, name)["spec"]


def rights(manifests):
    """Each thing that each account may do, and where."""

    def key(each):
        return each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]

    by_key, found = {key(each): each for each in manifests}, set()
    assert len(by_key) == len(list(manifests))
    for binding in (each for each in manifests if "roleRef" in each):
        where, role = binding["metadata"].get("namespace"), binding["roleRef"]
        rules = by_key[role["kind"], where if role["kind"] == "Role" else None, role["name"]]["rules"]
        for subject, rule in itertools.product(binding["subjects"], rules):
            assert ("ServiceAccount", subject["namespace"], subject["name"]) in by_key
            for right in itertools.product(rule["apiGroups"], rule["resources"], rule["verbs"]):
                found.add((subject["namespace"], subject["name"], where, *right))
    return found


def accounts(manifests):
    return {
        (each["metadata"]["namespace"], each["metadata"]["name"])
        for each in manifests
        if each["kind"] == "ServiceAccount"
    }


def test_with_no_settings_there_is_only_the_operator():
    manifests = rook()
    assert [each.name for each in manifests.workloads()] == ["rook-ceph-operator"]
    assert manifests.object("Namespace", "rook-ceph")
    assert {each["apiVersion"] for each in manifests} == {"v1", "apps/v1", "rbac.authorization.k8s.io/v1"}


def test_rights_and_names_are_rooks_own():
    theirs, ours = list(filter(None, yaml.safe_load_all(upstream("common.yaml").read_text()))), list(rook())
    assert rights(ours) == rights(theirs)
    assert accounts(ours) == accounts(theirs)
    # A binding's role cannot change, so this is what lets ours apply over theirs.
    ours_bound, theirs_bound = (
        {(each["kind"], each["metadata"]["name"]): each["roleRef"] for each in side if "roleRef" in each}
        for side in (ours, theirs)
    )
    assert ours_bound == theirs_bound


def test_an_operator_in_one_namespace_and_clusters_in_two_others():
    wanted, names = set(), set()
    for cluster in ("a", "b"):
        text = upstream("common.yaml").read_text().replace("rook-ceph # namespace:operator", "operator")
        theirs = list(
            filter(None, yaml.safe_load_all(text.replace("rook-ceph # namespace:cluster", cluster)))
        )
        wanted, names = wanted | rights(theirs), names | accounts(theirs)
    ours = list(rook(namespace="operator", clusters=[{"namespace": "a"}, {"namespace": "b"}]))
    assert rights(ours) == wanted
    assert accounts(ours) == names


def test_no_daemon_has_rights_in_another_clusters_namespace():
    ours = list(rook(namespace="operator", clusters=[{"namespace": "a"}, {"namespace": "b"}]))
    reach = {(home, where) for home, _, where, *_ in rights(ours)}
    assert {where for home, where in reach if home == "a"} == {"a", "operator", None}
    assert {where for home, where in reach if home == "operator"} == {"a", "b", "operator", None}


def test_two_operators_share_no_name():
    assert rights([*rook(), *rook(namespace="other")])


def test_built_in_crds_have_rooks_names_versions_and_scopes():
    def summary(definitions):
        return {
            (each["metadata"]["name"], spec["names"]["kind"], spec["scope"], spec["versions"][0]["name"])
            for each in definitions
            if (spec := each["spec"])["group"] != "csi.ceph.io"
        }

    theirs = filter(None, yaml.load_all(upstream("crds.yaml").read_text(), yaml.CSafeLoader))
    assert summary(rook(crds="built-in").objects("CustomResourceDefinition")) == summary(theirs)


def test_a_file_gives_only_its_crds_and_wins_over_built_in(tmp_path):
    file = tmp_path / "crds.yaml"
    name = "cephclusters.ceph.rook.io"
    mine = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": name},
    }
    file.write_text(yaml.safe_dump_all([mine | {"spec": {"enum": ["1", 1, "="]}}, {"kind": "Deployment"}]))
    (only,) = rook(crds=str(file)).objects("CustomResourceDefinition")
    assert only["spec"] == {"enum": ["1", 1, "="]}
    both = rook(crds=[str(file), "built-in"])
    assert both.object("CustomResourceDefinition", name) == only
    assert "cephconnections.csi.ceph.io" in both
    (tmp_path / "site.yaml").write_text("charts: {rook: {crds: [crds.yaml, built-in]}}")
    assert list(Manifests.of(tmp_path / "site.yaml")) == list(both)
    file.write_text("kind: Deployment")
    with pytest.raises(SpecError, match="holds no CustomResourceDefinition"):
        rook(crds=str(file))


def test_a_cluster_claims_no_disk_unless_told():
    assert body("CephCluster", "rook-ceph")["storage"] == {"useAllNodes": False, "useAllDevices": False}


def test_data_is_preserved_and_nothing_of_a_cluster_is_pruned():
    manifests = Manifests.of(full_site("rook"))
    for kind in ("CephFilesystem", "CephObjectStore", "CephObjectZone"):
        assert {each["spec"]["preservePoolsOnDelete"] for each in manifests.objects(kind)} == {True}
    assert manifests.object("CephFilesystem", "shared")["spec"]["preserveFilesystemOnDelete"] is True
    storage_class = manifests.object("StorageClass", "buckets")
    assert (storage_class["reclaimPolicy"], storage_class["provisioner"]) == (
        "Retain",
        "ceph-a.ceph.rook.io/bucket",
    )
    left = [each for each in manifests if PRUNE not in each["metadata"].get("labels", {})]
    assert all(
        each in left for each in manifests if each["metadata"].get("namespace") in ("ceph-a", "ceph-b")
    )


def test_clusters_keep_their_monitors_in_different_folders():
    folders = [
        each["spec"]["dataDirHostPath"] for each in Manifests.of(full_site("rook")).objects("CephCluster")
    ]
    assert folders == ["/var/lib/rook-ceph-a", "/var/lib/rook-ceph-b"]


def test_extra_merges_with_the_typed_fields():
    spec = body(
        "CephCluster", "rook-ceph", mons=5, extra={"mon": {"allowMultiplePerNode": True}, "dashboard": None}
    )
    assert spec["mon"] == {"count": 5, "allowMultiplePerNode": True}
    assert "dashboard" not in spec


def test_a_mirror_reaches_the_daemons_with_its_secret():
    site = full_site("rook") | {
        "mixins": [{"type": "image-mirror", "registry": "m.example", "pull_secrets": ["m"]}]
    }
    manifests = Manifests.of(site)
    assert manifests.object("CephCluster", "ceph-b")["spec"]["cephVersion"]["image"].startswith(
        "m.example/ceph/"
    )
    assert manifests.object("ServiceAccount", "rook-ceph-osd", namespace="ceph-b")["imagePullSecrets"] == [
        {"name": "m"}
    ]


def test_mixins_leave_an_external_cluster_alone():
    external = {"apiVersion": "ceph.rook.io/v1", "kind": "CephCluster", "metadata": {"name": "far"}}
    site = {
        "charts": {"rook": {}},
        "objects": [external | {"spec": {"external": {"enable": True}}}],
        "mixins": [{"type": "toleration", "key": "a"}, {"type": "anti-affinity"}],
    }
    assert [each["spec"] for each in objects(site) if each["kind"] == "CephCluster"] == [
        {"external": {"enable": True}}
    ]


def test_a_selector_that_contradicts_a_placement_is_refused():
    mixins = [
        {"type": "node-selector", "labels": {"role": role}, "only": {"kind": "CephCluster"}} for role in "ab"
    ]
    with pytest.raises(SpecError, match="cannot be `b`"):
        rook(mixins, clusters=[{}])


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        ({"all_devices": True}, "no node"),
        ({"all_devices": True, "nodes": [{"name": "a", "devices": ["sdb"]}]}, "besides those that are named"),
        ({"all_nodes": True, "nodes": [{"name": "a"}]}, "Rook ignores them"),
        ({"public_networks": ["192.0.2.0/24"]}, "need `host_network`"),
        ({"block_pools": [{"name": "a"}, {"name": "a"}]}, "already used"),
        (
            {"block_pools": [{"name": "a", "replicas": 2, "erasure_code": {"data": 2, "coding": 1}}]},
            "contradicts",
        ),
        (
            {"filesystems": [{"name": "a", "metadata_pool": {"erasure_code": {"data": 2, "coding": 1}}}]},
            "replicate",
        ),
        (
            {"object_stores": [{"name": "main"}], "object_store_users": [{"name": "u", "store": "mian"}]},
            "mean `main`",
        ),
        ({"placement": {"osds": {}}}, "mean `osd`"),
        (
            {"resources": {"osd": {"requests": {"cpu": 2}, "limits": {"cpu": 1}}}},
            r"clusters\[0\]\.resources\.osd",
        ),
    ],
)
def test_a_cluster_is_refused(cluster, message):
    with pytest.raises(SpecError, match=message):
        rook(clusters=[cluster])


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"clusters": [{}, {"namespace": "rook-ceph"}]}, "namespace `rook-ceph` is already used"),
        ({"clusters": [{}, {"namespace": "b", "data_folder": "/var/lib/rook"}]}, "`data_folder`"),
        ({"clusters": [{"object_stores": [{"name": "a" * 39}]}]}, "over 38 characters"),
        ({"clusters": [{"create": False, "encrypted": True}]}, "create: is false, so the cluster's own"),
        ({"crds": "builtin"}, "expected `built-in` or a file"),
        ({"operator": {"rollout": {"strategy": "RollingUpdate"}}}, "two operators"),
    ],
)
def test_refused(spec, message):
    with pytest.raises(SpecError, match=message):
        rook(**spec)


def test_placements_that_do_not_inherit_get_the_mixins_too():
    own = {"tolerations": [{"key": "own"}]}
    devices = {"name": "set", "count": 3, "preparePlacement": own}
    storage = {"onlyApplyOSDPlacement": True, "storageClassDeviceSets": [devices]}
    mixins = [
        {"type": "toleration", "key": "added"},
        {"type": "node-selector", "labels": {"role": "storage"}},
    ]
    cluster = {"placement": {"arbiter": own}, "extra": {"storage": storage}}
    spec = rook(mixins, clusters=[cluster]).object("CephCluster", "rook-ceph")["spec"]
    assert spec["placement"].keys() == {"all", "arbiter", "osd", "prepareosd"}
    (devices,) = spec["storage"]["storageClassDeviceSets"]
    for each in (*spec["placement"].values(), devices["placement"], devices["preparePlacement"]):
        assert each["tolerations"][-1]["key"] == "added"
        assert "storage" in str(each["nodeAffinity"])
    assert devices["preparePlacement"]["tolerations"][0] == {"key": "own"}
