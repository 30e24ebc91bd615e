"""The pod runner behaves as a kubelet does, shown on plain pods."""

import json
import socket
import urllib.request
from functools import partial

import pytest

from tests.cluster.kube import has_condition
from tests.live.runner.cluster import Cluster

IDLE = "trap 'exit 0' TERM; while :; do sleep 0.2; done"
SERVE = "mkdir /tmp/www; cd /tmp/www; hostname > name; exec python3 -m http.server 8080"
FETCH = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read().decode(), end='')"


@pytest.fixture(scope="module", autouse=True)
def nodes(cluster):
    return [cluster.add_node("one"), cluster.add_node("two")]


@pytest.fixture
def space(cluster, request):
    """A namespace for one test, whose workloads end with it."""
    space = Space(
        cluster, cluster.kube.add_namespace(request.node.originalname.replace("_", "-")[-40:].strip("-"))
    )
    yield space
    for kind in ("Deployment", "Job"):
        cluster.kube.delete(kind, None, space.name)
    cluster.kill_pods(space.name)


class Space:
    def __init__(self, cluster, name):
        self.cluster, self.name = cluster, name

    def apply(self, kind, name, labels=None, **fields):
        version = {"Deployment": "apps/v1", "Job": "batch/v1"}.get(kind, "v1")
        metadata = {"name": name, "namespace": self.name, "labels": labels or {}}
        self.cluster.kube.apply({"apiVersion": version, "kind": kind, "metadata": metadata, **fields})

    def pod(self, name, *containers, labels=None, **spec):
        self.apply("Pod", name, labels, spec={"containers": containers, **spec})

    def allow(self, verbs, resources):
        create = partial(self.cluster.kube.kubectl, "-n", self.name, "create")
        create("role", "test", f"--verb={verbs}", f"--resource={resources}")
        create("rolebinding", "test", "--role=test", f"--serviceaccount={self.name}:default")

    def get(self, name):
        return self.cluster.kube.get("Pod", name, self.name)

    def ready(self, name):
        self.cluster.wait_until(lambda: has_condition(self.get(name), "Ready"), name, timeout=120)

    def phase(self, name, phase):
        self.cluster.wait_until(lambda: self.get(name)["status"]["phase"] == phase, name, timeout=120)

    def sh(self, pod, script):
        return self.cluster.exec(pod, "sh", "-c", script).stdout

    def says(self, text):
        self.cluster.wait_until(lambda: text in self.cluster.describe(), text, timeout=120)


def shell(script, name="main", image="python:3", mounts=None, **fields):
    mounts = [{"name": volume, "mountPath": path} for volume, path in (mounts or {}).items()]
    return {"name": name, "image": image, "command": ["sh", "-c", script], "volumeMounts": mounts, **fields}


def entrypoint(env):
    env = [{"name": name, "value": value} for name, value in env.items()]
    return {
        "name": "wait",
        "image": "kubernetes-entrypoint",
        "command": ["kubernetes-entrypoint"],
        "env": env,
    }


def test_environment_waits_for_its_secret_and_expands(cluster, space):
    env = [
        {"name": "WORD", "valueFrom": {"secretKeyRef": {"name": "late", "key": "word"}}},
        {"name": "MIXED", "value": "$(WORD) $$(WORD) $(LATER) $$ $(C_KEY)"},
        {"name": "LATER", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
    ]
    container = {"name": "main", "image": "python", "command": ["echo", "$(MIXED)"], "args": ["$(LATER)"]}
    container |= {"env": env, "envFrom": [{"prefix": "C_", "configMapRef": {"name": "all"}}]}
    space.apply("ConfigMap", "all", data={"KEY": "value"})
    space.pod("env", container, restartPolicy="Never")
    space.says("Secret late not found")
    space.apply("Secret", "late", stringData={"word": "a$$b"})
    space.phase("env", "Succeeded")
    assert cluster.logs("env") == "a$$b $(WORD) $(LATER) $ value env\n"


def test_files_have_their_modes_and_follow_changes(cluster, space):
    space.apply("ConfigMap", "conf", data={"a": "old", "b": "leaves"})
    space.apply("Secret", "key", stringData={"key": "k", "unlisted": "u"})
    volumes = [
        {"name": "conf", "configMap": {"name": "conf"}},
        {
            "name": "key",
            "secret": {"secretName": "key", "items": [{"key": "key", "path": "x/y", "mode": 0o400}]},
        },
        {"name": "none", "secret": {"secretName": "none", "optional": True}},
        {"name": "tmp", "emptyDir": {}},
    ]
    mounts = {"conf": "/etc/app", "key": "/etc/app/keys", "none": "/none", "tmp": "/tmp"}
    container = shell(IDLE, mounts=mounts, securityContext={"readOnlyRootFilesystem": True})
    container["volumeMounts"].append({"name": "conf", "mountPath": "/usr/local/bin/a", "subPath": "a"})
    space.pod("files", container, volumes=volumes, securityContext={"runAsUser": 1234, "fsGroup": 77})
    space.ready("files")
    assert space.sh("files", "id -u; id -G; hostname") == "1234\n0 77\nfiles\n"
    assert space.sh("files", "ls /etc/app/keys; stat -Lc '%a %u %g' /etc/app/keys/x/y") == "x\n440 0 77\n"
    writable = "for d in /tmp /var/tmp /etc/app /usr /dev/shm; do touch $d/new && echo $d; done"
    assert space.sh("files", writable) == "/tmp\n/dev/shm\n"
    space.apply("ConfigMap", "conf", data={"a": "new"})
    state = "ls /etc/app; cat /etc/app/a /usr/local/bin/a"
    cluster.wait_until(lambda: space.sh("files", state) == "a\nkeys\nnewold", timeout=120)


def test_root_has_only_the_capabilities_it_keeps(cluster, space):
    script = "touch /file && chown 1 /file"
    dropped = shell(script, "dropped", securityContext={"capabilities": {"drop": ["ALL"]}})
    space.pod("caps", shell(script), dropped, restartPolicy="Never")
    space.pod("nonroot", shell("true"), securityContext={"runAsNonRoot": True})
    space.phase("caps", "Failed")
    assert {run.container: run.exit_code for run in cluster.runs if run.pod == "caps"} == {
        "main": 0,
        "dropped": 1,
    }
    space.says("would run as root")


def test_services_reach_ready_pods_through_a_rollout(cluster, space):
    def deploy(version):
        container = shell(SERVE, ports=[{"name": "web", "containerPort": 8080}])
        container["readinessProbe"] = {"httpGet": {"path": "/name", "port": "web"}}
        metadata = {"labels": {"app": "web"}, "annotations": {"version": version}}
        template = {
            "metadata": metadata,
            "spec": {"containers": [container], "terminationGracePeriodSeconds": 1},
        }
        spec = {"replicas": 2, "selector": {"matchLabels": {"app": "web"}}, "template": template}
        space.apply("Deployment", "web", spec=spec)
        cluster.wait_ready(space.name, timeout=120)
        return {pod["metadata"]["name"] + "\n" for pod in cluster.pods(space.name, "app=web")}

    def answers(host):
        try:
            return {
                urllib.request.urlopen(f"http://{host}/name", timeout=30).read().decode() for _ in range(4)
            }
        except OSError:
            return None

    first = deploy("1")
    space.apply(
        "Service", "web", spec={"selector": {"app": "web"}, "ports": [{"port": 80, "targetPort": "web"}]}
    )
    cluster.wait_until(lambda: answers(f"web.{space.name}.svc.cluster.local") == first, timeout=120)
    for host in ("web", f"web.{space.name}", f"web.{space.name}.svc"):
        assert answers(host) == first
        assert cluster.exec("web", "python3", "-c", FETCH, f"http://{host}/name").stdout in first
    second = deploy("2")
    assert not first & second
    cluster.wait_until(lambda: answers("web") == second, timeout=120)
    cluster.kill_pods(space.name)
    cluster.wait_ready(space.name, timeout=120)
    third = {
        pod["metadata"]["name"] + "\n" for pod in cluster.pods(space.name) if has_condition(pod, "Ready")
    }
    assert len(third - second) == 2
    assert not [run for run in cluster.crashes() if run.namespace == space.name]


def test_a_service_without_pods_refuses(cluster, space):
    space.apply("Service", "empty", spec={"ports": [{"port": 80}]})
    address = cluster.kube.get("Service", "empty", space.name)["spec"]["clusterIP"]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((address, 80), timeout=30)


def test_entrypoint_waits_for_a_service_and_a_pod_on_its_node(cluster, space, nodes):
    env = {"NAMESPACE": space.name, "POD_NAME": "client", "COMMAND": "echo go on"}
    env["DEPENDENCY_SERVICE"] = f"{space.name}:server"
    env["DEPENDENCY_POD_JSON"] = json.dumps([{"labels": {"app": "server"}, "requireSameNode": True}])
    space.allow("get,list", "pods,endpointslices")
    space.pod(
        "client", shell("true"), initContainers=[entrypoint(env)], restartPolicy="Never", nodeName="one"
    )
    space.says("Waiting for service")
    ports = [{"port": 80, "targetPort": 8080, "nodePort": 30080}]
    space.apply("Service", "server", spec={"type": "NodePort", "selector": {"app": "server"}, "ports": ports})
    server = shell(SERVE, readinessProbe={"tcpSocket": {"port": 8080}})
    space.pod("far", server, nodeName="two", labels={"app": "server"})
    space.says("Waiting for pod")
    assert urllib.request.urlopen(f"http://{nodes[0].address}:30080/name", timeout=30).read() == b"far\n"
    space.pod("near", server, nodeName="one", labels={"app": "server"})
    space.phase("client", "Succeeded")
    assert cluster.logs("client").endswith("go on\n")


def test_an_https_probe_and_the_downward_api(cluster, space):
    serve = """
import http.server, ssl
server = http.server.HTTPServer(("", 8443), http.server.SimpleHTTPRequestHandler)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("/tls/crt", "/tls/key")
server.socket = tls.wrap_socket(server.socket, server_side=True)
server.serve_forever()
"""
    certificate, key = cluster.control_plane.client_certificate("anyone")
    space.apply("Secret", "tls", stringData={"crt": certificate.read_text(), "key": key.read_text()})
    labels = {"items": [{"path": "labels", "fieldRef": {"fieldPath": "metadata.labels"}}]}
    volumes = [
        {"name": "tls", "projected": {"sources": [{"secret": {"name": "tls"}}, {"downwardAPI": labels}]}}
    ]
    container = shell('exec python3 -c "$0"', mounts={"tls": "/tls"}, args=[serve], workingDir="/tmp")
    container["readinessProbe"] = {"httpGet": {"scheme": "HTTPS", "port": 8443, "path": "/up"}}
    space.pod("secure", container, volumes=volumes, labels={"a": "b"})
    space.says("readinessProbe failed: HTTP 404")
    assert space.sh("secure", "touch up; cat /tls/labels") == 'a="b"'
    space.ready("secure")


def test_a_container_that_never_starts_up_is_restarted(cluster, space):
    probe = {"tcpSocket": {"port": 1}, "periodSeconds": 1, "failureThreshold": 1}
    space.pod("stuck", shell(IDLE, startupProbe=probe))
    cluster.wait_until(lambda: [run for run in cluster.crashes() if run.pod == "stuck"], timeout=120)
    assert not has_condition(space.get("stuck"), "Ready")


def test_host_network_and_host_paths_are_the_nodes(cluster, space, nodes):
    volumes = [{"name": "host", "hostPath": {"path": "/var/lib/app", "type": "DirectoryOrCreate"}}]
    container = shell(f"hostname > /host/name; {SERVE} --bind 127.0.0.1", mounts={"host": "/host"})
    container["readinessProbe"] = {"tcpSocket": {"host": "127.0.0.1", "port": 8080}}
    for node, policy in zip(nodes, ("ClusterFirst", "ClusterFirstWithHostNet"), strict=True):
        spec = {"nodeName": node.name, "hostNetwork": True, "dnsPolicy": policy, "volumes": volumes}
        space.pod(f"host-{node.name}", container, **spec)
        space.ready(f"host-{node.name}")
        assert (node.root / "var/lib/app/name").read_text() == f"{node.name}\n"
        assert space.get(f"host-{node.name}")["status"]["podIP"] == node.address
    lookup = ("getent", "hosts", "kubernetes.default")
    assert [cluster.exec(pod, *lookup, check=False).returncode for pod in ("host-one", "host-two")] == [2, 0]


def test_a_claim_outlives_its_pod_and_stays_on_one_node(cluster, space):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    space.apply("PersistentVolumeClaim", "data", spec=claim)
    spec = {
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
        "securityContext": {"runAsUser": 5, "fsGroup": 5},
    }
    space.pod("writer", shell(IDLE, mounts={"data": "/data"}), nodeName="one", **spec)
    space.ready("writer")
    space.sh("writer", "echo kept > /data/file")
    space.pod("reader", shell(IDLE, mounts={"data": "/data"}), nodeName="two", **spec)
    space.says("attached to another Node")
    cluster.kube.delete("Pod", "writer", space.name)
    space.ready("reader")
    assert space.sh("reader", "cat /data/file") == "kept\n"


def test_order_of_init_sidecar_hooks_and_deletion(cluster, space, nodes):
    def step(word):
        return f"echo {word} >> /out/steps"

    def lasting(name, **fields):
        return shell(
            f"trap '{step(f'{name}-term')}; exit' TERM; touch /up; while :; do sleep 0.1; done",
            name,
            mounts=out,
            **fields,
        )

    out = {"out": "/out"}
    hooks = {hook: {"exec": {"command": ["sh", "-c", step(hook)]}} for hook in ("postStart", "preStop")}
    up = {"exec": {"command": ["test", "-e", "/up"]}}
    inits = [
        lasting("side", restartPolicy="Always", startupProbe=up),
        shell(step("init"), "init", mounts=out),
    ]
    volumes = [{"name": "out", "hostPath": {"path": "/order"}}]
    main = lasting("main", lifecycle=hooks, readinessProbe=up)
    space.pod("order", main, initContainers=inits, volumes=volumes, nodeName="one")
    space.ready("order")
    cluster.kube.delete("Pod", "order", space.name)
    cluster.wait_until(lambda: not space.get("order"), timeout=120)
    steps = (nodes[0].root / "order/steps").read_text().split()
    assert steps == ["init", "postStart", "preStop", "main-term", "side-term"]


def test_a_failed_liveness_probe_restarts_and_is_recorded(cluster, space):
    probe = {"exec": {"command": ["test", "!", "-e", "/sick"]}, "periodSeconds": 1, "failureThreshold": 1}
    space.pod("sick", shell(f"sleep 1$(echo 234) & {IDLE}", livenessProbe=probe))
    space.ready("sick")
    cluster.wait_until(lambda: "sleep 1234" in cluster.command_lines, timeout=120)
    cluster.exec("sick", "touch", "/sick", check=False)
    cluster.wait_until(
        lambda: space.get("sick")["status"]["containerStatuses"][0]["restartCount"], timeout=120
    )
    space.ready("sick")
    assert [run.crashed for run in cluster.runs if run.pod == "sick"] == [True, False]


def test_entrypoint_waits_for_a_job_with_the_pods_own_rights(cluster, space):
    env = {"NAMESPACE": space.name, "DEPENDENCY_JOBS_JSON": json.dumps([{"labels": {"step": "first"}}])}
    space.pod("waiter", shell("true"), initContainers=[entrypoint(env)], restartPolicy="Never")
    space.says("403")
    space.allow("list", "jobs")
    space.says("not ready")
    second_try = shell("test -e /tmp/tried || ! touch /tmp/tried", mounts={"tmp": "/tmp"})
    pod = {
        "restartPolicy": "OnFailure",
        "containers": [second_try],
        "volumes": [{"name": "tmp", "emptyDir": {}}],
    }
    space.apply("Job", "first", spec={"template": {"metadata": {"labels": {"step": "first"}}, "spec": pod}})
    space.phase("waiter", "Succeeded")
    runs = [(run.container, run.exit_code) for run in cluster.runs if run.namespace == space.name]
    assert runs == [("wait", 0), ("main", 1), ("main", 0), ("main", 0)]


@pytest.mark.parametrize(
    ("image", "script", "output"),
    [
        ("nova", "python3 -c 'import nova, sys; print(sys.prefix)'", "/var/lib/openstack\n"),
        ("cinder", "ls /var/lib/openstack/etc/cinder; getent passwd 42424", "api-paste.ini"),
        ("keystone", "uwsgi --version", "2."),
        ("ceph-daemon", "python3 -c 'import rados' && ceph --version", "ceph version"),
        ("mariadb", "! command -v python3 && mariadbd --version", "MariaDB"),
        ("rabbitmq", "rabbitmqctl version", "3."),
        ("memcached", "memcached --version", "memcached 1."),
        ("kube-scheduler", "kube-scheduler --version", "v1.34"),
    ],
)
def test_images_have_their_programs(cluster, space, image, script, output):
    container = shell(script, image=f"registry.example:5000/team/{image}:any")
    space.pod(image, container, restartPolicy="Never")
    space.phase(image, "Succeeded")
    assert output in cluster.logs(image)


def test_a_second_cluster_is_empty_and_an_unknown_image_fails_it(cluster, space, tmp_path):
    with Cluster(tmp_path) as other:
        assert not other.kube.get("Namespace", space.name)
        other.add_node("one")
        Space(other, "default").pod("odd", shell("true", image="unheard-of"))
        with pytest.raises(RuntimeError, match="the image unheard-of"):
            other.wait_until(lambda: False, timeout=120)
    assert socket.gethostbyname("kubernetes") == cluster.network.services.replace("0/16", "1")
