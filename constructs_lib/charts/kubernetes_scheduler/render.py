"""What the scheduler is made of: a static pod, and the DaemonSet that keeps its files on each host."""

import json

from constructs_lib.charts.kubernetes_scheduler.spec import KubernetesSchedulerSpec
from constructs_lib.k8s import resources, workloads
from constructs_lib.k8s.chart import Chart, Rendered
from constructs_lib.k8s.components import Probes
from constructs_lib.k8s.containers import container
from constructs_lib.k8s.objects import manifest, present
from constructs_lib.k8s.parts import (
    Health,
    Part,
    Pod,
    Process,
    Script,
    config_files,
    host_path,
    secret_files,
)
from constructs_lib.k8s.types import Json, Manifest
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.spec.errors import within

NAME = "kubernetes-scheduler"
ANCHOR = "constructs_lib.charts.kubernetes_scheduler.scripts.anchor"
ETC = "/etc/kubernetes/scheduler"
"""Where the scheduler finds its files."""
CRITICAL: Json = {"hostNetwork": True, "dnsPolicy": "Default", "priorityClassName": "system-node-critical"}
TOLERATIONS = [
    {"key": "node-role.kubernetes.io/control-plane", "operator": "Exists", "effect": "NoSchedule"},
    {"key": "node-role.kubernetes.io/master", "operator": "Exists", "effect": "NoSchedule"},
    {"key": "CriticalAddonsOnly", "operator": "Exists"},
]


def render(spec: KubernetesSchedulerSpec, cloud: Cloud) -> Rendered:
    chart = cloud.chart(
        NAME,
        image="docker.io/library/python:3.13-slim",
        namespace="kube-system",
        release_name=spec.release_name,
        application="kubernetes",
        user=0,
        nodes={NAME: "enabled"},
    )
    if spec.anchor.enabled:
        pod = _anchor(spec)
        files = {"pod.yaml": _static_pod(chart, spec), "config.yaml": _configuration(spec)}
        data = {name: json.dumps(each, indent=2, sort_keys=True) + "\n" for name, each in files.items()}
        chart.add_for(pod, "v1", "ConfigMap", f"{NAME}-anchor-config", data=data)
        workloads.daemon_set(chart, spec.anchor, pod)
    return chart.objects()


def _anchor(spec: KubernetesSchedulerSpec) -> Pod:
    anchor = spec.anchor
    mounts = {
        "manifests": host_path(anchor.manifests_folder, at="/host/manifests"),
        "files": host_path(anchor.files_folder, at="/host/files"),
        "source": config_files(f"{NAME}-anchor-config", "/opt/config"),
        "certificates": secret_files(spec.secret, "/opt/certificates"),
    }
    settings = {name: each.mount["mountPath"] for name, each in mounts.items()} | {
        "state": "/tmp",
        "api_server": spec.api_server,
        "port": spec.port,
        "period": anchor.period,
        "timeout": anchor.timeout,
        "adopt": anchor.adopt,
    }
    main = Process(
        name="anchor",
        command=Script(ANCHOR, settings),
        env={"SCHEDULER_IMAGE": spec.image},
        volumes=list(mounts.values()),
        health=Health(ready={"exec": {"command": ["test", "-e", "/tmp/ready"]}}, period=5),
        pre_stop=Script(ANCHOR, arguments=["remove"]) if anchor.remove_on_stop else None,
    )
    # A static pod can have no pull secret, and an image that cannot be had must not stop the old scheduler.
    pull = Process(name="pull", image=spec.image, command=["kube-scheduler", "--version"])
    parts = [Part(init=[pull], pod=CRITICAL | {"tolerations": TOLERATIONS})]
    return Pod(key="anchor", label=f"{NAME}-anchor", main=main, parts=parts, cpu="10m", memory="32Mi")


def _static_pod(chart: Chart, spec: KubernetesSchedulerSpec) -> Manifest:
    """The anchor adds the image, which mixins may have changed, and the revision."""
    gates = ",".join(f"{name}={str(on).lower()}" for name, on in sorted(spec.feature_gates.items()))
    command = [
        "kube-scheduler",
        f"--config={ETC}/config.yaml",
        f"--authentication-kubeconfig={ETC}/kubeconfig.yaml",
        f"--authorization-kubeconfig={ETC}/kubeconfig.yaml",
        "--bind-address=127.0.0.1",
        f"--secure-port={spec.port}",
        f"--v={spec.log_level}",
        *([f"--feature-gates={gates}"] if gates else []),
    ]
    healthz = {"httpGet": {"host": "127.0.0.1", "port": spec.port, "path": "/healthz", "scheme": "HTTPS"}}
    process = Process(name="scheduler", command=command, health=Health(ready=healthz, alive=healthz))
    with within("resources"):
        needs = resources.merged({"requests": {"cpu": "100m", "memory": "128Mi"}}, spec.resources)
    files = host_path(spec.anchor.files_folder, at=ETC, type="Directory", read_only=True)
    body = CRITICAL | {
        "securityContext": {"runAsUser": 0, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [
            container(process, "", "IfNotPresent", needs, Probes()) | {"volumeMounts": [files.mount]}
        ],
        "volumes": [{"name": files.mount["name"], **files.source}],
    }
    labels = chart.labels("kube-scheduler") | {"tier": "control-plane", f"{NAME}-service": "enabled"}
    return manifest("v1", "Pod", NAME, chart.namespace, labels, spec=body)


def _configuration(spec: KubernetesSchedulerSpec) -> Json:
    profiles = [
        present(
            schedulerName=each.name,
            plugins=each.plugins,
            pluginConfig=[{"name": name, "args": args} for name, args in each.plugin_args.items()],
        )
        for each in spec.profiles
    ]
    return {
        **spec.config,
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": spec.config.get("clientConnection", {})
        | {"kubeconfig": f"{ETC}/kubeconfig.yaml"},
        **present(profiles=profiles),
    }
