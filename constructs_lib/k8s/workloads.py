"""Adding a component to a chart as a Deployment, DaemonSet, StatefulSet, Job or CronJob.

Each function adds nothing for a component that is turned off.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from constructs_lib.k8s.affinity import keep_apart
from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.components import CronJob, Daemon, Exposure, Job, Replicated
from constructs_lib.k8s.containers import protocol
from constructs_lib.k8s.names import CREATES, HOSTNAME, JOB, VERSION
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.parts import JobWait, Part, Pod
from constructs_lib.k8s.strategies import rollout_fields
from constructs_lib.k8s.types import Json, Manifest
from constructs_lib.spec.errors import within


def deployment(
    chart: Chart, spec: Replicated, pod: Pod, *, replicas: int = 2, strategy: str = "RollingUpdate"
) -> None:
    """A Deployment that spreads over hosts, with its disruption budget and, on request, an autoscaler."""
    if not spec.enabled:
        return
    count = {} if spec.autoscale else {"replicas": replicas if spec.replicas is None else spec.replicas}
    _replicated(chart, _daemon(chart, "Deployment", spec, pod, strategy, count), pod)
    if spec.autoscale:
        target = {"type": "Utilization", "averageUtilization": spec.autoscale.cpu_percent}
        scaling = {
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": chart.name_of(pod)},
            "minReplicas": spec.autoscale.min,
            "maxReplicas": spec.autoscale.max,
            "metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": target}}],
        }
        chart.add_for(pod, "autoscaling/v2", "HorizontalPodAutoscaler", spec=scaling)


def stateful_set(
    chart: Chart, spec: Daemon, pod: Pod, *, service: str, replicas: int = 1, fields: Json | None = None
) -> None:
    """A StatefulSet with its disruption budget. `fields` go into its spec."""
    if spec.enabled:
        own = {"serviceName": service, "replicas": replicas, **(fields or {})}
        _replicated(chart, _daemon(chart, "StatefulSet", spec, pod, "RollingUpdate", own), pod)


def daemon_set(
    chart: Chart,
    spec: Daemon,
    pod: Pod,
    *,
    name: str = "",
    selector: Mapping[str, str] = {},
    labels: Mapping[str, str] = {},
    strategy: str = "RollingUpdate",
) -> None:
    """A DaemonSet. Those of one component differ in `name` and `selector`, and share a service account."""
    if spec.enabled:
        added = _daemon(chart, "DaemonSet", spec, pod, strategy, {}, name, selector)
        added["spec"]["template"]["metadata"]["labels"] |= labels


def service(
    chart: Chart, pod: Pod, exposure: Exposure, *, name: str = "", fields: Json | None = None
) -> Manifest:
    """A Service for the ports of the pod's main container. A node port goes to the first."""
    ports: list[Json] = [
        {"name": each, "port": port, "protocol": protocol(each)} for each, port in pod.main.ports.items()
    ]
    ports[0] |= present(nodePort=exposure.node_port)
    body = present(
        type=exposure.type or ("NodePort" if exposure.node_port else "ClusterIP"),
        externalTrafficPolicy="Local" if exposure.local_traffic else None,
        selector=chart.labels_of(pod),
        ports=ports,
    )
    return chart.add_for(pod, "v1", "Service", name, spec=body | (fields or {}))


def job(chart: Chart, spec: Job, pod: Pod, *, creates: Sequence[str] = ()) -> Part:
    """A Job that retries until it succeeds, and may create Secrets. Returns the wait for it."""
    if not spec.enabled:
        return Part()
    # Only a Job in the chart's image does work that a new image needs done again.
    version = chart.version if pod.main.image in ("", chart.defaults.image) else {}
    labels = {JOB: chart.name_of(pod), **version}
    body = {"backoffLimit": 2**31 - 1, **_runs_once(chart, spec, pod, "OnFailure", version)}
    metadata = chart.add_for(pod, "batch/v1", "Job", spec=body)["metadata"]
    metadata["labels"] |= labels
    if creates:
        metadata["annotations"] = metadata.get("annotations", {}) | {CREATES: ",".join(creates)}
    return Part(waits=[JobWait(labels)])


def cron_job(chart: Chart, spec: CronJob, pod: Pod, *, schedule: str, deadline: int = 3600) -> None:
    """A CronJob. `deadline` ends a run that hangs, which would otherwise block all later ones."""
    if not spec.enabled:
        return
    run = {"backoffLimit": 2, "activeDeadlineSeconds": deadline, **_runs_once(chart, spec, pod, "Never", {})}
    body = {
        "schedule": spec.schedule or schedule,
        "timeZone": "Etc/UTC",
        "concurrencyPolicy": "Forbid",
        "startingDeadlineSeconds": 600,
        "successfulJobsHistoryLimit": 1,
        "failedJobsHistoryLimit": 1,
        "jobTemplate": {"metadata": {"labels": chart.labels_of(pod)}, "spec": run},
    }
    chart.add_for(pod, "batch/v1", "CronJob", spec=body)


def _runs_once(chart: Chart, spec: Job | CronJob, pod: Pod, restart: str, labels: Mapping[str, str]) -> Json:
    # A Job's version is in its template, so that a Job with a new label also gets a new name, and runs.
    template = chart.template(spec, pod, labels)
    template["spec"]["restartPolicy"] = restart
    return {"podReplacementPolicy": "Failed", "template": template}


def _daemon(
    chart: Chart,
    kind: str,
    spec: Daemon,
    pod: Pod,
    strategy: str,
    fields: Json,
    name: str = "",
    selector: Mapping[str, str] = {},
) -> Manifest:
    with within(pod.key):
        rollout = rollout_fields(kind, spec, strategy)
    if (spec.rollout.strategy or strategy) == "OnDelete":
        pod = replace(pod, parts=[_outlasting_upgrades(part) for part in pod.parts])
    body = {
        **fields,
        **rollout,
        "selector": {"matchLabels": chart.labels_of(pod) | dict(selector)},
        "template": chart.template(spec, pod, selector),
    }
    workload = chart.add_for(pod, "apps/v1", kind, name, spec=body)
    workload["metadata"]["labels"] |= chart.version
    return workload


def _outlasting_upgrades(part: Part) -> Part:
    """An old pod runs its init containers again when its host restarts, long after its Jobs were pruned."""
    waits = [each for each in part.waits if not (isinstance(each, JobWait) and VERSION in each.labels)]
    return replace(part, waits=waits)


def _replicated(chart: Chart, workload: Manifest, pod: Pod) -> None:
    keep_apart(workload, HOSTNAME, required=False)
    budget = {
        "maxUnavailable": 1,
        # Without this, pods that are not ready would block a drain for ever.
        "unhealthyPodEvictionPolicy": "AlwaysAllow",
        "selector": workload["spec"]["selector"],
    }
    chart.add_for(pod, "policy/v1", "PodDisruptionBudget", spec=budget)
