"""How each mixin merges."""

import pytest

from constructs_lib import SpecError
from constructs_lib.k8s.names import plain_name
from constructs_lib.k8s.pods import containers, pod_template
from constructs_lib.site.plugins import mixin_names
from constructs_lib.testing import Manifests
from tests.sites import all_charts, objects

SCHEDULER = {"name": "nova-scheduler", "kind": "Deployment"}
ZONE = "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
SAMPLES = {
    "annotations": {"annotations": {"a": "b"}},
    "anti-affinity": {"topology_key": ZONE, "required": True},
    "env": {"variables": {"A": "b"}},
    "image-mirror": {"registry": "mirror.example/x", "pull_secrets": ["pull"]},
    "labels": {"labels": {"a": "b"}},
    "mount": {"path": "/opt/x", "secret": "x"},
    "node-selector": {"labels": {"a": "b"}},
    "patch": {
        "operations": [{"op": "add", "path": "/rules/-", "value": {"verbs": ["get"]}}],
        "only": {"kind": "Role"},
    },
    "priority": {"class_name": "high"},
    "rbac": {"resources": ["configmaps"], "verbs": ["get"]},
    "resources": {"limits": {"memory": "100Mi"}},
    "runtime-class": {"class_name": "kata"},
    "selector": {"add": {"team": "cloud"}},
    "sidecar": {"name": "logs", "image": "busybox"},
    "toleration": {"key": "a"},
    "topology-spread": {},
}


def mixed(*mixins, own=()):
    return Manifests.of({"charts": {"nova": {}}, "mixins": list(mixins), "objects": list(own)})


def mixin(name, /, **fields):
    return {"type": name, **fields}


def deployment(pod=(), labels=(), name="web"):
    template = {
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "c", "image": "nginx"}], **dict(pod)},
    }
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "labels": dict(labels)},
        "spec": spec,
    }


@pytest.mark.parametrize("name", mixin_names())
def test_it_changes_all_charts_once_however_often_it_is_applied(name):
    sample = mixin(name, **SAMPLES[name])
    never, once, twice = (objects(all_charts() | {"mixins": [sample] * count}) for count in (0, 1, 2))
    assert never != once == twice


@pytest.mark.parametrize("name", mixin_names())
def test_matching_nothing_is_an_error(name):
    with pytest.raises(SpecError, match=r"mixins\[0\]\.only\.name: .*did you mean `nova-scheduler`"):
        mixed(mixin(name, **SAMPLES[name] | {"only": {"name": "nova-schedular"}}))


@pytest.mark.parametrize(
    ("only", "names"),
    [
        ({"component": "api"}, ["nova-api-osapi"]),
        ({"name": "nova-db-sync"}, ["nova-db-sync"]),
        ({"chart": "nova", "kind": "DaemonSet"}, ["nova-compute-default"]),
        ({"chart": "shop", "component": "front"}, ["web"]),
    ],
)
def test_only(only, names):
    web = deployment(labels={"app.kubernetes.io/instance": "shop", "app.kubernetes.io/component": "front"})
    manifests = mixed(mixin("toleration", key="a", only=only), own=[web])
    assert [each.name for each in manifests.workloads() if each.tolerates("a")] == names


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (mixin("rbac", resources=["pods"], verbs=["lsit"]), r"verbs\[0\]: .*did you mean `list`"),
        (mixin("rbac", resources=[], verbs=["get"]), "one or more"),
        (mixin("rbac", resources=["nodes"], verbs=["get"]), "needs `cluster: true`"),
        (mixin("toleration"), "`key` is missing"),
        (mixin("toleration", key="a", value="b", operator="Exists"), "contradicts"),
        (mixin("toleration", key="a", toleration_seconds=1), "NoExecute"),
        (mixin("tolerations", key="a"), "did you mean `toleration`"),
        (mixin("anti-affinity", only={"kind": "DaemonSet"}), "matches nothing"),
        (
            mixin("node-selector", labels={"openstack-control-plane": "no"}),
            "already selects nodes with `enabled`",
        ),
        (mixin("labels", labels={"application": "mine"}), "selector"),
        (mixin("mount", path="/tmp", secret="x"), "already mounts"),
        (mixin("mount", path="/x"), "exactly one"),
        (mixin("sidecar", name="config", image="x"), "another container"),
        (mixin("resources", requests={"cpu": 2}, limits={"cpu": "500m"}), "above the limit"),
        (
            mixin("patch", operations=[{"op": "remove", "path": "/spec/nope"}], only=SCHEDULER),
            "cannot remove /spec/nope",
        ),
        (mixin("patch", operations=[{"op": "remove", "path": "/metadata"}]), "metadata: .*is missing"),
    ],
)
def test_mistakes(bad, message):
    with pytest.raises(SpecError, match=message):
        mixed(bad)


def test_anti_affinity_replaces_only_the_workloads_own_term_for_its_key():
    def term(app, key):
        return {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}

    others = [term("db", ZONE), term("web", "rack")]
    nodes = {PREFERRED: []}
    rules = {REQUIRED: others, PREFERRED: [{"weight": 1, "podAffinityTerm": term("web", ZONE)}]}
    web = deployment({"affinity": {"nodeAffinity": nodes, "podAntiAffinity": rules}})
    manifests = mixed(mixin("anti-affinity", topology_key=ZONE, required=True), own=[web])
    ours = term("web", ZONE) | {"matchLabelKeys": ["pod-template-hash"]}
    assert manifests.workload("web").pod["affinity"] == {
        "nodeAffinity": nodes,
        "podAntiAffinity": {REQUIRED: [*others, ours]},
    }
    assert manifests.workload("nova-scheduler").pod["affinity"]["podAntiAffinity"].keys() == {
        REQUIRED,
        PREFERRED,
    }
    assert not [
        each for each in manifests.workloads() if each.kind != "Deployment" and "affinity" in each.pod
    ]


def test_rbac_adds_to_one_workloads_role():
    rule = mixin(
        "rbac", resources=["configmaps", "deployments"], verbs=["get"], only={"component": "scheduler"}
    )
    manifests = mixed(rule)
    scheduler = manifests.workload("nova-scheduler")
    assert scheduler.can("get", "configmaps")
    assert scheduler.can("get", "deployments.apps")
    assert scheduler.can("list", "jobs.batch")
    assert not scheduler.can("get", "configmaps", namespace="other")
    assert not manifests.workload("nova-conductor").can("get", "configmaps")
    assert len(manifests) == len(mixed())


def test_rbac_gives_a_workload_without_an_account_one_of_its_own():
    web = deployment({"automountServiceAccountToken": False})
    manifests = mixed(
        mixin("rbac", resources=["nodes"], verbs=["list"], cluster=True, only={"name": "web"}), own=[web]
    )
    assert manifests.workload("web").can("list", "nodes", namespace="")
    assert manifests.workload("web").has_token
    assert "namespace" not in manifests.object("ClusterRole", "openstack:web")["metadata"]


def test_rbac_leaves_a_role_that_others_share():
    role = {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "Role",
        "metadata": {"name": "web"},
        "rules": [],
    }
    manifests = mixed(
        mixin("rbac", resources=["pods"], verbs=["get"], only={"name": "web"}), own=[deployment(), role]
    )
    assert manifests.object("Role", "web")["rules"] == []
    assert manifests.workload("web").can("get", "pods")


def test_node_selector_skips_daemon_sets_unless_named():
    def selected(**only):
        manifests = mixed(mixin("node-selector", labels={"a": "b"}, only=only))
        return {each.kind for each in manifests.workloads() if "a" in each.pod["nodeSelector"]}

    assert selected() == selected(chart="nova") == {"Deployment", "Job", "CronJob"}
    assert selected(component="compute") == {"DaemonSet"}


def test_labels_reach_objects_and_pods_but_no_selector():
    for before, after in zip(mixed(), mixed(mixin("labels", labels={"team": "x"})), strict=True):
        assert after["metadata"]["labels"]["team"] == "x"
        assert after.get("spec", {}).get("selector") == before.get("spec", {}).get("selector")
        assert not pod_template(after) or pod_template(after)["metadata"]["labels"]["team"] == "x"


def test_annotations_keep_the_mark_against_pruning():
    key = "argocd.argoproj.io/sync-options"
    namespace = mixed(mixin("annotations", annotations={key: "ServerSideApply=true"})).object(
        "Namespace", "openstack"
    )
    assert namespace["metadata"]["annotations"][key] == "Prune=false,Delete=false,ServerSideApply=true"


@pytest.mark.parametrize(
    ("image", "mirrored"),
    [
        ("nginx", "m.example/library/nginx"),
        ("team/app:1", "m.example/team/app:1"),
        ("localhost:5000/app@sha256:ab", "m.example/app@sha256:ab"),
    ],
)
def test_image_mirror(image, mirrored):
    web = deployment({"containers": [{"name": "c", "image": image}]})
    manifests = mixed(mixin("image-mirror", registry="m.example", pull_secrets=["pull"]), own=[web])
    assert manifests.workload("web").images == [mirrored]
    for each in manifests.workloads():
        assert all(image.startswith("m.example/") for image in each.images)
        assert each.pod["imagePullSecrets"] == [{"name": "pull"}]


def test_fields_that_mixins_set():
    pod = (
        mixed(
            mixin("priority", class_name="high"),
            mixin("runtime-class", class_name="kata"),
            mixin("topology-spread", max_skew=3),
            mixin("topology-spread", max_skew=2, required=True),
            mixin("resources", limits={"memory": "100Mi"}),
            mixin("env", variables={"PLAIN": "$(HOME) $$", "HIDDEN": {"secret": "s", "key": "k"}}),
            mixin("mount", path="/opt/ca", config_map="ca"),
        )
        .workload("nova-scheduler")
        .pod
    )
    main = pod["containers"][0]
    assert (pod["priorityClassName"], pod["runtimeClassName"]) == ("high", "kata")
    assert [(each["maxSkew"], each["whenUnsatisfiable"]) for each in pod["topologySpreadConstraints"]] == [
        (2, "DoNotSchedule")
    ]
    assert main["resources"] == {
        "requests": {"cpu": "100m", "memory": "100Mi"},
        "limits": {"memory": "100Mi"},
    }
    assert main["env"][-2:] == [
        {"name": "PLAIN", "value": "$$(HOME) $$$$"},
        {"name": "HIDDEN", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}},
    ]
    assert pod["volumes"][-1] == {"name": main["volumeMounts"][-1]["name"], "configMap": {"name": "ca"}}
    assert main["volumeMounts"][-1]["readOnly"]


def test_a_sidecar_lets_jobs_finish():
    for each in mixed(mixin("sidecar", name="logs", image="busybox")).workloads():
        (sidecar,) = [c for c in containers(each.pod) if c["name"] == "logs"]
        assert (
            (sidecar in each.init_containers)
            == (sidecar.get("restartPolicy") == "Always")
            == ("Job" in each.kind)
        )


def test_a_patch_to_config_restarts_its_reader_and_a_patched_job_gets_a_new_name():
    def patch(name, kind, path):
        return mixin(
            "patch", operations=[{"op": "add", "path": path, "value": "x"}], only={"name": name, "kind": kind}
        )

    patched = mixed(
        patch("nova-scheduler-config", "ConfigMap", "/data/more"),
        patch("nova-db-init", "Job", "/spec/template/spec/hostname"),
    )
    pairs = [(old, new) for old, new in zip(mixed(), patched, strict=True) if old != new]
    assert {plain_name(old) for old, _ in pairs} == {
        "nova-scheduler-config",
        "nova-scheduler",
        "nova-db-init",
    }
    assert [old["kind"] for old, new in pairs if old["metadata"]["name"] != new["metadata"]["name"]] == [
        "Job"
    ]


def test_a_patch_that_leaves_a_misshapen_object_is_named_by_its_place_in_the_site():
    operations = [{"op": "add", "path": "/spec/replicas", "value": "many"}]
    with pytest.raises(SpecError) as error:
        mixed(mixin("patch", operations=operations, only=SCHEDULER))
    assert str(error.value) == (
        "mixins[0].operations: Deployment nova-scheduler: "
        "after this patch, spec.replicas: must be a whole number"
    )
