"""Which workloads are not yet as they were applied, and why."""

from tests.cluster.kube import has_condition


def _rolled_out(kind, workload, ready_pods):
    spec, status = workload["spec"], workload["status"]
    if kind == "Job":
        return has_condition(workload, "Complete") or spec.get("suspend")
    if status.get("observedGeneration") != workload["metadata"]["generation"]:
        return False
    if kind == "DaemonSet":
        wanted, counts = status["desiredNumberScheduled"], ["numberReady", "updatedNumberScheduled"]
    else:
        wanted, counts = spec["replicas"], ["readyReplicas", "replicas", "updatedReplicas"]
    if spec.get("updateStrategy", {}).get("type") == "OnDelete":
        counts.pop()
    # Just after pods have died, the status still counts them.
    selector = spec["selector"].get("matchLabels", {}).items()
    present = sum(selector <= pod["metadata"].get("labels", {}).items() for pod in ready_pods)
    return present >= wanted and all(status.get(count, 0) == wanted for count in counts)


def unfinished(kubelet, namespace):
    """Yield the name of each workload that is not rolled out, and of each Job that is not complete."""
    ready = [pod for pod in kubelet.manifests.all() if has_condition(pod, "Ready")]
    for kind in ("Job", "Deployment", "StatefulSet", "DaemonSet"):
        for workload in kubelet.kube.list(kind, namespace):
            beside = [
                pod for pod in ready if pod["metadata"]["namespace"] == workload["metadata"]["namespace"]
            ]
            if not _rolled_out(kind, workload, beside):
                yield f"{kind} {workload['metadata']['name']}"


def describe(kubelet):
    """The state and last output of every pod that is neither ready nor done."""
    lines = [f"Unfinished: {', '.join(unfinished(kubelet, None))}"]
    for event in kubelet.kube.list("Event"):
        if event["reason"] in ("FailedCreate", "FailedScheduling"):
            lines.append(f"{event['involvedObject']['name']}: {event['message']}")
    for manifest in kubelet.manifests.all():
        metadata, phase = manifest["metadata"], manifest["status"]["phase"]
        deleting = "deletionTimestamp" in metadata
        if not deleting and (phase == "Succeeded" or has_condition(manifest, "Ready")):
            continue
        pod = kubelet.pods.get(metadata["uid"])
        reason = (pod.waiting_for or "") if pod else "on no Node"
        lines.append(f"Pod {metadata['name']}: {'Terminating' if deleting else phase} {reason}")
        for container in pod.containers if pod else []:
            if message := container.state.get("waiting", {}).get("message"):
                lines.append(f"  {container.name}: {message}")
            if container.run and container.exit_code != 0:
                lines.append(f"  {container.run}")
    return "\n".join(lines)
