"""The model's answers, against the real API server, scheduler and DaemonSet controller."""

import random

import pytest

from constructs_lib.checks.removed_api import REMOVED
from constructs_lib.checks.unknown_field import FIELDS
from constructs_lib.checks.unknown_kind import KINDS
from constructs_lib.k8s.affinity import REQUIRED
from constructs_lib.model.objects import Model
from constructs_lib.testing import Manifests
from synth.diff import compare
from tests.cluster.kube import KubeError, wait_until
from tests.unit.samples import RBAC, binding, config_map, obj, secret, service, workload

SEEDS = range(3)


def some(rng, items, most=2, least=1):
    return rng.sample(items, rng.randint(least, most))


def placed_in(namespace, manifest):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": namespace}}


VERBS = ["get", "list", "delete"]
RESOURCES = ["pods", "pods/log", "pods/exec", "jobs.batch", "deployments.apps/scale", "nodes", "secrets"]


def random_rules(rng):
    resources = ["pods", "pods/log", "*/log", "*/scale", "pods/*", "jobs", "deployments", "nodes", "*"]
    return [
        {
            "verbs": some(rng, [*VERBS, "*"]),
            "apiGroups": some(rng, ["", "", "batch", "apps", "*"]),
            "resources": some(rng, resources, 3),
            "resourceNames": rng.choice([[], [], ["one"], ["*"]]),
        }
        for _ in range(rng.randint(0, 3))
    ]


def random_rbac(rng, home, away, accounts):
    """Subjects stay within the test's own namespaces, since other tests share the cluster."""
    subjects = [
        *(
            {"kind": "ServiceAccount", "name": name, "namespace": ns}
            for name in accounts
            for ns in (home, away)
        ),
        *({"kind": "User", "name": f"system:serviceaccount:{home}:{name}"} for name in accounts[:3]),
        {"kind": "Group", "name": f"system:serviceaccounts:{rng.choice([home, away])}"},
    ]
    for number in range(30):
        name = f"{home}-{number}"
        role, bound = rng.choice([("Role", "Role"), ("ClusterRole", "Role"), ("ClusterRole", "ClusterRole")])
        namespace = rng.choice([home, away]) if bound == "Role" else None
        yield obj(
            role, name, f"{RBAC}/v1", namespace=namespace if role == "Role" else None, rules=random_rules(rng)
        )
        # An account without a namespace is one of the binding's own.
        nameless = [{"kind": "ServiceAccount", "name": rng.choice(accounts)}] if namespace else []
        chosen = some(rng, subjects + nameless * 5)
        ref = {"apiGroup": RBAC, "kind": role, "name": name}
        yield obj(f"{bound}Binding", name, f"{RBAC}/v1", namespace=namespace, roleRef=ref, subjects=chosen)


@pytest.mark.parametrize("seed", SEEDS)
def test_can_agrees_with_the_api_server(kube, seed):
    rng = random.Random(seed)
    home, away = kube.add_namespace(f"can-{seed}"), kube.add_namespace(f"can-{seed}-away")
    accounts = [f"account-{number}" for number in range(8)]
    rbac = list(random_rbac(rng, home, away, accounts))
    # The authorizer reads from a cache. It has caught up once it knows the objects that were made last.
    for role in ("Role", "ClusterRole"):
        namespace = home if role == "Role" else None
        last = {"apiGroups": [""], "resources": ["pods"], "verbs": [role]}
        subject = {"kind": "ServiceAccount", "name": "last", "namespace": home}
        ref = {"apiGroup": RBAC, "kind": role, "name": home}
        rbac.append(obj(role, home, f"{RBAC}/v1", namespace=namespace, rules=[last]))
        rbac.append(
            obj(f"{role}Binding", home, f"{RBAC}/v1", namespace=namespace, roleRef=ref, subjects=[subject])
        )
    for each in rbac:
        kube.create(each)
    wait_until(
        lambda: kube.can("last", home, "Role", "pods") and kube.can("last", home, "ClusterRole", "pods")
    )

    manifests = Manifests.of([*rbac, *(placed_in(home, workload(a, serviceAccountName=a)) for a in accounts)])
    answers = []
    for _ in range(400):
        name, verb, resource = rng.choice(accounts), rng.choice(VERBS), rng.choice(RESOURCES)
        target, within = rng.choice(["", "one", "two"]), rng.choice([home, away, ""])
        ours = manifests.workload(name).can(verb, resource, name=target, namespace=within)
        real = kube.can(name, home, verb, resource, name=target, within="" if resource == "nodes" else within)
        assert ours == real, (name, verb, resource, target, within)
        answers.append(real)
    assert 20 < sum(answers) < 380


EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]


def random_resources(rng):
    amounts = {"cpu": rng.choice(["100m", "1", "1500m"]), "memory": rng.choice(["64Mi", "1G", "1Gi"])}
    return rng.choice([{}, {"requests": amounts}, {"limits": amounts}])


def random_pod(rng, pool):
    def expression():
        key, operator = (
            rng.choice(["a", "b", "rank"]),
            rng.choice(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]),
        )
        values = {"In": some(rng, ["1", "2", "x"]), "NotIn": some(rng, ["1", "x"]), "Gt": ["1"], "Lt": ["2"]}
        return {"key": key, "operator": operator, "values": values.get(operator, [])}

    def toleration():
        effect = rng.choice([{}, {"effect": rng.choice(EFFECTS)}])
        key = {"key": rng.choice(["t", "u"])}
        return effect | rng.choice(
            [{"operator": "Exists"}, key | {"operator": "Exists"}, key, key | {"value": "v"}]
        )

    def term():
        field = {"key": "metadata.name", "operator": rng.choice(["In", "NotIn"]), "values": [f"{pool}-0"]}
        found = {"matchExpressions": [expression() for _ in range(rng.choice([0, 1, 1, 1, 2]))]}
        return found | rng.choice([{}, {}, {}, {"matchFields": [field]}])

    def container(name, **more):
        return {"name": name, "image": "example/app:1", "resources": random_resources(rng), **more}

    sidecar = rng.choice([{}, {"restartPolicy": "Always"}])
    affinity = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term() for _ in range(rng.randint(1, 2))]}}}
    spread = {"maxSkew": 1, "topologyKey": "b", "whenUnsatisfiable": "DoNotSchedule"}
    return {
        "nodeSelector": {"pool": pool} | rng.choice([{}, {}, {}, {"a": "1"}]),
        "affinity": rng.choice([{}, affinity]),
        "tolerations": [toleration() for _ in range(rng.randint(0, 3))],
        "topologySpreadConstraints": rng.choice([[], [], [], [spread]]),
        "initContainers": [container("first", **sidecar), container("second")],
        "containers": [container("main")],
    }


def random_nodes(rng, pool, count, add_node, kube):
    for number in range(count):
        labels = {key: rng.choice(["1", "2", "x"]) for key in some(rng, ["a", "b", "rank"], 3)}
        taints = [
            {"key": key, "value": rng.choice(["", "v"]), "effect": rng.choice(EFFECTS)}
            for key in some(rng, ["t", "u"], 2, 0)
        ]
        size = {"cpu": rng.choice(["2", "3", "64"]), "memory": rng.choice(["2G", "2Gi", "1Ti"])}
        add_node(f"{pool}-{number}", labels | {"pool": pool, "slot": str(number)}, taints, size)
        if rng.random() < 0.15:
            kube.patch("Node", f"{pool}-{number}", None, {"spec": {"unschedulable": True}})
    return kube.list("Node", selector=f"pool={pool}")


@pytest.mark.parametrize("seed", SEEDS)
def test_runs_on_agrees_with_the_scheduler(kube, add_node, seed):
    """Each pod is offered one node of its own, so that no pod takes another's room."""
    rng = random.Random(seed)
    pool = kube.add_namespace(f"placement-{seed}")
    nodes = random_nodes(rng, pool, 60, add_node, kube)
    # The scheduler has seen every node once it has seen the one that was made last.
    add_node(f"{pool}-last", {"last": pool})
    kube.create(
        obj(
            "Pod",
            "last",
            namespace=pool,
            spec=workload("x", nodeSelector={"last": pool})["spec"]["template"]["spec"],
        )
    )
    wait_until(lambda: kube.get("Pod", "last", pool)["spec"].get("nodeName"), "the scheduler")
    ours = {}
    for number in range(len(nodes)):
        spec = random_pod(rng, pool)
        spec["nodeSelector"]["slot"] = str(number)
        pod = obj("Pod", f"pod-{number}", namespace=pool, labels={"test": "placement"}, spec=spec)
        ours[f"pod-{number}"] = Manifests.of([pod]).workload(f"pod-{number}").runs_on(nodes)
        kube.create(pod)

    def decided():
        pods = kube.list("Pod", pool, "test=placement")
        return all(each["status"].get("conditions") for each in pods) and pods

    real = {
        each["metadata"]["name"]: each["spec"].get("nodeName")
        for each in wait_until(decided, "the scheduler")
    }
    kube.delete("Pod", None, pool, now=True)
    assert ours == {name: [host] if host else [] for name, host in real.items()}
    assert 4 < sum(map(bool, real.values())) < 56


@pytest.mark.parametrize("seed", SEEDS)
def test_runs_on_agrees_with_the_daemon_set_controller(kube, add_node, seed):
    rng = random.Random(seed)
    pool = kube.add_namespace(f"daemons-{seed}")
    nodes = random_nodes(rng, pool, 6, add_node, kube)
    ours = {}
    for number in range(10):
        # The controller leaves sizes and spreading to the scheduler.
        pod = {
            k: v for k, v in random_pod(rng, pool).items() if k in ("nodeSelector", "affinity", "tolerations")
        }
        daemon = placed_in(pool, workload(f"daemon-{number}", "DaemonSet", **pod))
        ours[f"daemon-{number}"] = set(Manifests.of([daemon]).workloads()[0].runs_on(nodes))
        kube.create(daemon)

    def real():
        hosts = {name: set() for name in ours}
        for each in kube.list("Pod", pool):
            hosts[each["metadata"]["labels"]["app"]].add(each["spec"].get("nodeName"))
        return hosts

    def settled():
        wanted = {each["metadata"]["name"]: each["status"] for each in kube.list("DaemonSet", pool)}
        return real() == ours and all(
            status.get("observedGeneration") and status["desiredNumberScheduled"] == len(ours[name])
            for name, status in wanted.items()
        )

    wait_until(settled, "the pods that the model expects", explain=lambda: f"{ours}\n{real()}")
    kube.delete("DaemonSet", None, pool)
    kube.delete("Pod", None, pool, now=True)
    assert 0 < sum(map(len, ours.values())) < 60


def claim(size="1Gi", **spec):
    wanted = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    return obj("PersistentVolumeClaim", "x", spec=wanted | spec)


def stateful(**spec):
    return workload("x", "StatefulSet", spec={"replicas": 0, "serviceName": "x"} | spec)


IDLE = {"spec": {"replicas": 0}}
CHANGES = {
    "a selector": (workload("x", **IDLE), workload("x", labels={"app": "y"}, **IDLE)),
    "a Deployment's image": (workload("x", **IDLE), workload("x", container={"image": "b"}, **IDLE)),
    "a Job's image": (workload("x", "Job"), workload("x", "Job", container={"image": "b"})),
    "a Job's retries": (workload("x", "Job"), workload("x", "Job", spec={"backoffLimit": 1})),
    "a CronJob's image": (workload("x", "CronJob"), workload("x", "CronJob", container={"image": "b"})),
    "a StatefulSet's Service": (stateful(), stateful(serviceName="y")),
    "a StatefulSet's policy": (stateful(), stateful(podManagementPolicy="Parallel")),
    "a default spelled out": (stateful(), stateful(podManagementPolicy="OrderedReady")),
    "a claim template": (
        stateful(volumeClaimTemplates=[claim()]),
        stateful(volumeClaimTemplates=[claim("2Gi")]),
    ),
    "a Service made headless": (service("x"), service("x", clusterIP="None")),
    "a Service's type": (service("x"), service("x", type="NodePort")),
    "a claim's class": (claim(storageClassName="a"), claim(storageClassName="b")),
    "a smaller claim": (claim("2Gi"), claim("1Gi")),
    "a binding's role": (binding("x", "a"), binding("x", "b")),
    "a Secret's type": (secret("x", {}), secret("x", {}, type="example.org/other")),
    "a ConfigMap": (config_map("x", {"a": "1"}), config_map("x", {"a": "2"})),
    "a frozen ConfigMap": (
        config_map("x", {"a": "1"}, immutable=True),
        config_map("x", {"a": "2"}, immutable=True),
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_diff_foretells_what_apply_rejects(kube, change):
    namespace = kube.add_namespace(f"immutable-{list(CHANGES).index(change)}")
    old, new = (placed_in(namespace, each) for each in CHANGES[change])
    foretold = any(section.id == "rejected" for section in compare(Model([old]), Model([new])))
    kube.apply(old)
    try:
        kube.apply(new)
    except KubeError as error:
        assert foretold, error
    else:
        assert not foretold
    kube.delete(old["kind"], "x", namespace)


def test_no_removed_version_is_served(kube):
    for key in REMOVED:
        version, _, kind = key.partition(" ")
        try:
            served = [each["kind"] for each in kube.request("GET", f"/apis/{version}")["resources"]]
        except KubeError as error:
            assert error.code == 404
        else:
            assert kind and kind not in served


NAMED = {
    "ConfigMap": lambda name: config_map(name, {}),
    "Service": lambda name: service(name, type="ExternalName", externalName="example.org"),
    "Role": lambda name: obj("Role", name, f"{RBAC}/v1"),
    **{
        kind: lambda name, kind=kind: workload(name, kind, labels={"app": "x"})
        for kind in ("Deployment", "DaemonSet", "Job", "CronJob")
    },
}


@pytest.mark.parametrize("kind", NAMED)
def test_a_name_is_invalid_when_the_api_server_refuses_it(kube, kind):
    for name in ("a.b", "a..b", "A", "a_b", "a-", "a:b", *("a" * n for n in (52, 53, 63, 64, 253, 254))):
        manifest = placed_in("default", NAMED[kind](name))
        found = [each.rule for each in Manifests.of([manifest]).findings()]
        try:
            kube.request("POST", f"{kube.path(kind, None, 'default')}?dryRun=All", manifest)
        except KubeError as error:
            assert found == ["invalid-name"], error
        else:
            assert not found


def test_the_known_fields_and_kinds_are_the_api_servers(kube):
    served = {}
    for version, kinds in KINDS.items():
        path = "/api/v1" if version == "v1" else f"/apis/{version}"
        resources = kube.request("GET", path)["resources"]
        assert sorted(each["kind"] for each in resources if "/" not in each["name"]) == kinds
        for name, schema in kube.request("GET", f"/openapi/v3{path}")["components"]["schemas"].items():
            served[name.rpartition(".")[2]] = schema.get("properties", {}).keys()
    assert {owner: served[owner] for owner in FIELDS} == FIELDS
