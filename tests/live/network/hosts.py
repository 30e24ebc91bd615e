"""What the tests of hosts' daemons share."""

import subprocess

from tests.deploy import deploy
from tests.sites import build

NAMESPACE = "openstack"


def apply(cluster, charts, mixins=()):
    deploy(cluster.kube, build({"charts": charts, "mixins": list(mixins)}))
    cluster.wait_ready(NAMESPACE, crashes=len(cluster.crashes()))


def on_host(node, command, check=True):
    """Run a shell command in a Node's network namespace."""
    enter = ["nsenter", f"--net={node.host.namespace}", "sh", "-ec", command]
    return subprocess.run(enter, check=check, stdout=subprocess.PIPE, text=True).stdout


def pod_on(cluster, node, component):
    pods = cluster.pods(NAMESPACE, f"component={component}")
    (pod,) = [each for each in pods if each["spec"].get("nodeName") == node.name]
    return pod


def restart(cluster, pod):
    """Delete a pod as an operator would, and wait for its successor."""
    cluster.kube.kubectl("delete", "pod", pod["metadata"]["name"], f"--namespace={NAMESPACE}")
    labels = f"component={pod['metadata']['labels']['component']}"

    def replaced():
        pods = [each for each in cluster.pods(NAMESPACE, labels) if each["spec"].get("nodeName")]
        return any(
            each["metadata"]["creationTimestamp"] > pod["metadata"]["creationTimestamp"] for each in pods
        )

    cluster.wait_until(replaced, "a new pod")
    cluster.wait_ready(NAMESPACE)
