import pytest

from constructs_lib import checks
from constructs_lib.k8s.names import CREATES
from constructs_lib.site import stages
from constructs_lib.spec.errors import SpecError
from constructs_lib.testing import Manifests, node
from tests.unit.samples import (
    account,
    apart,
    binding,
    config_map,
    mounting,
    obj,
    on_hosts,
    rule,
    secret,
    service,
    waiting,
    workload,
)

ETC = config_map("etc", {"app.ini": ""})
PORT = {"hostNetwork": True, "container": {"ports": [{"containerPort": 9100}]}}
COMPUTE = {"nodeSelector": {"role": "compute"}}


def found(*objects, nodes=None):
    return [
        f"{each.rule} {each.objects[0].name}: {each.message}"
        for each in Manifests.of(objects).findings(nodes)
    ]


def from_key(source, name, key, **more):
    return {"env": [{"name": "X", "valueFrom": {f"{source}KeyRef": {"name": name, "key": key, **more}}}]}


def daemon(name, **pod):
    return workload(name, "DaemonSet", **PORT | pod)


def with_sidecar(port, **fields):
    sidecar = {"name": "side", "image": "x", "ports": [port], **fields}
    return workload("a", container=PORT["container"], initContainers=[sidecar])


FAULTY = {
    "invalid-name My_Map: needs a name of lower-case letters and digits, with only `-` or `.` between": [
        config_map("My_Map", {})
    ],
    f"invalid-name {'a' * 53}: has a name of 53 characters, but the limit is 52": [
        workload("a" * 53, "StatefulSet")
    ],
    "selector-mismatch a: selects app=b, which its own pods do not match": [
        workload("a", spec={"selector": {"matchLabels": {"app": "b"}}})
    ],
    "unknown-field a: a Volume has no field `emptydir`; did you mean `emptyDir`?": [
        workload("a", volumes=[{"name": "x", "emptydir": {}}])
    ],
    "unknown-field a: a PodSpec has no field `scheduler_name`; did you mean `schedulerName`?": [
        workload("a", "CronJob", scheduler_name="x")
    ],
    "unknown-field a: a DeploymentSpec has no field `replica`; did you mean `replicas`?": [
        workload("a", spec={"replica": 5})
    ],
    "unknown-kind a: v1 has no kind `Configmap`; did you mean `ConfigMap`?": [obj("Configmap", "a")],
    "unknown-kind a: apps/v1 has no kind `Service`; v1 has one": [obj("Service", "a", "apps/v1")],
    "pod-port-clash a: containers `side` and `main` both listen on 9100/TCP": [
        with_sidecar({"containerPort": 9100}, restartPolicy="Always")
    ],
    "mount-without-volume a: container `main` mounts `ect` at /x, but the pod has no such volume; "
    "did you mean `etc`?": [
        workload(
            "a",
            "CronJob",
            container={"volumeMounts": [{"name": "ect", "mountPath": "/x"}]},
            volumes=[{"name": "etc", "emptyDir": {}}],
        )
    ],
    "missing-key a: needs the key `ap.ini`, which ConfigMap etc lacks; did you mean `app.ini`?": [
        ETC,
        workload("a", container=from_key("configMap", "etc", "ap.ini")),
    ],
    "missing-key a: /x would be an empty folder: it mounts `other`, which is not in ConfigMap etc": [
        ETC,
        workload("a", **mounting(ETC, "/x", subPath="other")),
    ],
    "empty-service s: selects app=a,tier=web, which matches no pod; the nearest is Deployment cloud/a, "
    "whose pods have tier=api": [
        service("s", {"app": "a", "tier": "web"}),
        workload("a", labels={"app": "a", "tier": "api"}),
    ],
    "empty-service a: sends to the port named `http`, which none of its pods has": [
        service("a", ports=[{"port": 80, "targetPort": "http"}]),
        workload("a"),
    ],
    "empty-service a: waits for a Service with an empty name, which can never have an endpoint": [
        workload("a", **waiting(service="cloud:"))
    ],
    "duplicate-object etc: is defined more than once, and the last one applied would win": [ETC, ETC],
    "missing-job a: waits for Job cloud/db-snyc, which nothing creates; did you mean `db-sync`?": [
        workload("a", **waiting(jobs="db-snyc")),
        workload("db-sync", "Job"),
    ],
    "missing-job a: waits for Job labelled app=x in cloud, which nothing creates": [
        workload("a", **waiting(jobs_json=[{"labels": {"app": "x"}}])),
        workload("x"),
    ],
    "expiring-job j: is deleted after it finishes, and from then on Deployment cloud/a cannot start a pod": [
        workload("a", **waiting(jobs="j")),
        workload("j", "Job", spec={"ttlSecondsAfterFinished": 60}),
    ],
    "startup-cycle api: waits for itself: Deployment api -> Job sync -> Service api -> Deployment api": [
        workload("api", **waiting(jobs="sync")),
        workload("sync", "Job", **waiting(service="api")),
        workload("bystander", **waiting(service="api")),
        service("api"),
    ],
    "startup-cycle db: waits for itself: Deployment db -> Secret pw -> Job make "
    "-> Service db -> Deployment db": [
        workload("db", container=from_key("secret", "pw", "password")),
        workload("make", "Job", annotations={CREATES: "pw"}, **waiting(service="db")),
        service("db"),
    ],
    "wait-without-rights a: waits for Job labelled app=j in cloud, but its service account `a` "
    "may not list jobs.batch in cloud": [
        *account("a", rule("get", "jobs", "batch")),
        workload("a", **waiting("a", jobs_json=[{"labels": {"app": "j"}}])),
        workload("j", "Job"),
    ],
    "wait-without-rights a: waits for Service other/db, but its service account `a` "
    "may not list endpointslices.discovery.k8s.io in other": [
        *account("a", rule("get", "endpoints")),
        workload("a", **waiting("a", service="other:db")),
    ],
    "wait-without-rights a: waits for Service cloud/db, but has no service account token to ask with": [
        *account("a", rule("get", "endpoints")),
        workload("a", automountServiceAccountToken=False, **waiting("a", service="db")),
    ],
    "removed-api p: policy/v1beta1 was removed in Kubernetes 1.25; use policy/v1": [
        obj("PodDisruptionBudget", "p", "policy/v1beta1")
    ],
    "host-port-clash b: and DaemonSet cloud/a both need the host's port 9100/TCP on the same nodes": [
        daemon("a"),
        daemon("b", **COMPUTE),
    ],
    "host-port-clash a: and DaemonSet cloud/b both need the host's port 9100/TCP on host h2": [
        daemon("a", affinity=on_hosts("h1", "h2")),
        daemon("b", affinity=on_hosts("h2", "h3")),
    ],
    "host-port-clash d: and DaemonSet cloud/a both need the host's port 9100/TCP on the same nodes": [
        daemon("a", **COMPUTE),
        workload("d", **PORT | COMPUTE),
    ],
    "host-port-clash a: and DaemonSet cloud/b both need the host's port 9100/TCP "
    "on the node where it waits for it": [
        daemon("a", **COMPUTE, **waiting(pod_json=[{"labels": {"app": "b"}, "requireSameNode": True}])),
        daemon("b", nodeSelector={"switch": "on"}),
    ],
    "unknown-rule x: cdk8s-openstack.io/ignore names `missing-keys`, which is no rule; "
    "did you mean `missing-key`?": [
        config_map("x", {}, annotations={"cdk8s-openstack.io/ignore": "missing-keys"})
    ],
}

SOUND = {
    "an init container's port is free again": [with_sidecar({"containerPort": 9100})],
    "another protocol": [with_sidecar({"containerPort": 9100, "protocol": "UDP"}, restartPolicy="Always")],
    "a claim template is a volume": [
        workload(
            "a",
            "StatefulSet",
            container={"volumeMounts": [{"name": "data", "mountPath": "/x"}]},
            spec={"volumeClaimTemplates": [{"metadata": {"name": "data"}}]},
        )
    ],
    "a name that the server completes": [{**workload("j", "Job"), "metadata": {"generateName": "j-"}}],
    "an optional key": [ETC, workload("a", container=from_key("configMap", "etc", "x", optional=True))],
    "a Secret that the cluster fills": [
        secret("s", {}),
        workload("a", container=from_key("secret", "s", "x")),
    ],
    "one pod of a StatefulSet": [
        workload("a", "StatefulSet"),
        service("s", {"app": "a", "statefulset.kubernetes.io/pod-name": "a-0"}),
    ],
    "a Service without a selector": [obj("Service", "s", spec={"ports": [{"port": 1}]})],
    "one name in two namespaces and two groups": [
        ETC,
        config_map("etc", {}, namespace="other"),
        obj("User", "nova", "k8s.mariadb.com/v1alpha1"),
        obj("User", "nova", "rabbitmq.com/v1beta1"),
    ],
    "a Job of another team's namespace": [workload("a", **waiting(jobs="theirs:setup"))],
    "a Service that a second workload can serve": [
        workload("one", labels={"app": "api"}, **waiting(service="api")),
        workload("two", labels={"app": "api"}),
        service("api"),
    ],
    "peers that find each other before they are ready": [
        workload("db", **waiting(service="db")),
        service("db", publishNotReadyAddresses=True),
    ],
    "either right to see endpoints": [
        *account("a", rule("get", "endpoints", resourceNames=["db"])),
        workload("a", **waiting("a", service="db")),
    ],
    "a role from outside": [
        obj("ServiceAccount", "a"),
        binding("a", "view", "ClusterRole"),
        workload("a", **waiting("a", service="db")),
    ],
    "an override and its default": [
        daemon("a", affinity=on_hosts("h1"), **COMPUTE),
        daemon("b", affinity=on_hosts("h1", operator="NotIn"), **COMPUTE),
    ],
    "one port on nodes with other labels": [daemon("a", **COMPUTE), daemon("b", nodeSelector={"x": "y"})],
    "one port, TCP and UDP": [
        daemon("a"),
        daemon("b", container={"ports": [{"containerPort": 9100, "protocol": "UDP"}]}),
    ],
    "a Deployment with somewhere else to go": [daemon("a", **COMPUTE), workload("d", **PORT)],
    "a Deployment that may have tainted nodes to itself": [
        daemon("a"),
        workload("d", tolerations=[{"key": "edge", "operator": "Exists"}], **PORT),
    ],
}


@pytest.mark.parametrize("message", FAULTY)
def test_a_fault_is_found_once(message):
    assert found(*FAULTY[message]) == [message]


@pytest.mark.parametrize("case", SOUND)
def test_no_false_alarm(case):
    assert found(*SOUND[case]) == []


NODES = [
    node("c1.example.org", {"role": "control", "zone": "a"}, allocatable={"memory": "8Gi"}),
    node("c2.example.org", {"role": "control", "zone": "a"}, allocatable={"memory": "8Gi"}),
    node("k1.example.org", {"role": "compute", "gpu": "yes"}, taints=["dedicated=vm:NoSchedule"]),
]
CONTROL = {"nodeSelector": {"role": "control"}}
ANYWHERE = {"tolerations": [{"operator": "Exists"}]}
ON_NODES = {
    "missing-neighbour a: waits for a Pod labelled app=b in cloud on its own node, "
    "but none runs on k1.example.org": [
        workload(
            "a",
            "DaemonSet",
            **ANYWHERE,
            **waiting(pod_json=[{"labels": {"app": "b"}, "requireSameNode": True}]),
        ),
        workload("b", "DaemonSet"),
    ],
    "no-node a: no node accepts it: on k1.example.org the taint dedicated=vm:NoSchedule is not tolerated": [
        workload("a", **COMPUTE)
    ],
    "no-node a: no node accepts it: on c1.example.org, c2.example.org and 1 more "
    "the labels do not match role=storage": [workload("a", "DaemonSet", nodeSelector={"role": "storage"})],
    "no-node a: no node accepts it: on c1.example.org, c2.example.org "
    "there is less memory than it requests": [
        workload("a", container={"resources": {"limits": {"memory": "9Gi"}}}, **CONTROL)
    ],
    "too-few-domains a: has 2 replicas that must differ in zone, "
    "but the nodes that accept it have 1 value: a": [
        workload("a", spec={"replicas": 2}, affinity=apart("a", "zone"), **CONTROL)
    ],
    "unknown-host a: names the host `c1`, which is not among the nodes; did you mean `c1.example.org`?": [
        workload("a", "DaemonSet", affinity=on_hosts("c1"))
    ],
    "host-port-clash b: and DaemonSet cloud/a both need the host's port 9100/TCP on node k1.example.org": [
        daemon("a", **COMPUTE | ANYWHERE),
        daemon("b", nodeSelector={"gpu": "yes"}, **ANYWHERE),
    ],
}


@pytest.mark.parametrize("message", ON_NODES)
def test_a_fault_that_only_the_nodes_show(message):
    assert found(*ON_NODES[message], nodes=NODES) == [message]
    assert found(*ON_NODES[message]) == []


def test_replicas_that_fit_are_no_fault():
    spread = workload("a", spec={"replicas": 2}, affinity=apart("a", "kubernetes.io/hostname"), **CONTROL)
    off = workload("b", spec={"replicas": 0}, **COMPUTE)
    assert found(spread, off, nodes=NODES) == []


def test_an_override_for_labels_that_no_node_has_yet_is_only_a_warning():
    labels = {"application": "nova", "component": "compute"}
    agents = [
        workload("default", "DaemonSet", labels=labels, **CONTROL),
        workload("fpga", "DaemonSet", labels=labels, nodeSelector={"fpga": "yes"}),
    ]
    assert [(each.rule, each.severity) for each in Manifests.of(agents).findings(NODES)] == [
        ("no-node", "warning")
    ]


def test_a_rule_is_silenced_on_one_object_alone():
    quiet = service("quiet")
    quiet["metadata"]["annotations"] = {"cdk8s-openstack.io/ignore": "missing-key, empty-service"}
    assert [each.split(":")[0] for each in found(quiet, service("loud"))] == ["empty-service loud"]


def test_a_field_that_a_newer_kubernetes_may_have_is_only_a_warning():
    (finding,) = Manifests.of([workload("a", workloadRef={})]).findings()
    assert (finding.rule, finding.severity) == ("unknown-field", "warning")


def test_only_errors_stop_a_synthesis():
    typo = config_map("etc", {"nova.conf": "[DEFAULT]\nnonsense = 1"})
    assert len(stages.check([typo])) == 1
    with pytest.raises(
        SpecError, match=r"^Service cloud/s: selects app=s, which matches no pod \[empty-service\]"
    ):
        stages.check([service("s"), typo])


def test_a_synthesis_with_a_misshapen_object_names_the_field():
    assert checks.run([workload("a", volumes=None)]) == []
    with pytest.raises(SpecError, match=r"Deployment a: spec.template.spec.volumes\[0\].name: is missing"):
        checks.run([workload("a", volumes=[{"emptyDir": {}}])])


def test_what_lies_outside_is_listed_and_no_error():
    objects = [
        workload("a", container=from_key("secret", "theirs", "password"), **waiting(service="db:mysql")),
        workload("b", container=from_key("secret", "generated", "password"), priorityClassName="high"),
        workload("make", "Job", annotations={CREATES: "generated"}),
        obj("Certificate", "c", "cert-manager.io/v1", spec={"secretName": "tls"}),
        workload("c", container=from_key("secret", "tls", "tls.key")),
    ]
    assert found(*objects) == []
    assert {str(each.ref): each.keys for each in Manifests.of(objects).prerequisites()} == {
        "CustomResourceDefinition Certificate.cert-manager.io": [],
        "Namespace cloud": [],
        "PriorityClass high": [],
        "Secret cloud/theirs": ["password"],
        "Service db/mysql": [],
        "ServiceAccount cloud/outsider": [],
    }


def test_a_long_chain_of_waits_needs_no_recursion():
    jobs = [workload(f"j{n}", "Job", **waiting(jobs=f"j{(n + 1) % 3000}")) for n in range(3000)]
    [finding] = checks.run(jobs)
    assert finding.message.count("->") == 3000
