"""Follows the pods of DaemonSets, and reports for them what a kubelet would. It runs nothing."""

import contextlib
import json
import threading
from collections import Counter

from tests.cluster.kube import KubeError, has_condition, wait_until


class Agents:
    """Within `with`, pods turn ready and stop. From `start_counting()` on, it keeps the worst it sees."""

    def __init__(self, kube, namespace, labels):
        self.kube, self.namespace = kube, namespace
        self.labels = labels
        self.pods = {}
        self.nodes = set()
        self.most_down = self.most_on_a_node = 0
        self._timers = []

    def __enter__(self):
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        # A watch ends only with an event, so make one.
        metadata = {"name": "the-end", "namespace": self.namespace, "labels": self.labels}
        spec = {"containers": [{"name": "a", "image": "a"}], "schedulingGates": [{"name": "never"}]}
        self.kube.create({"kind": "Pod", "metadata": metadata, "spec": spec})
        self._thread.join()
        self.kube.delete("Pod", "the-end", self.namespace)
        for timer in self._timers:
            timer.join()

    def start_counting(self, nodes):
        wait_until(lambda: self.serving().keys() == set(nodes), "a ready pod on each node")
        self.nodes = set(nodes)

    def serving(self):
        """The ready pod of each node."""
        return {
            pod["spec"]["nodeName"]: pod
            for pod in list(self.pods.values())
            if has_condition(pod, "Ready") and "deletionTimestamp" not in pod["metadata"]
        }

    def owners(self):
        return {node: pod["metadata"]["ownerReferences"][0]["name"] for node, pod in self.serving().items()}

    def _watch(self):
        selector = ",".join(map("=".join, self.labels.items()))
        query = f"?watch=1&resourceVersion=0&labelSelector={selector}"
        with self.kube.open(
            "GET", self.kube.path("Pod", None, self.namespace) + query, timeout=3600
        ) as stream:
            for event in map(json.loads, stream):
                pod, name = event["object"], event["object"]["metadata"]["name"]
                if name == "the-end":
                    return
                if event["type"] == "DELETED":
                    self.pods.pop(name, None)
                elif "nodeName" in pod["spec"]:
                    self.pods[name] = pod
                    # Starting and stopping take a while, in which a second pod could appear.
                    self._timers.append(threading.Timer(0.1, self._report, [pod]))
                    self._timers[-1].start()
                on_nodes = Counter(each["spec"]["nodeName"] for each in self.pods.values())
                self.most_on_a_node = max([self.most_on_a_node, *on_nodes.values()])
                self.most_down = max(self.most_down, len(self.nodes - self.serving().keys()))

    def _report(self, pod):
        name = pod["metadata"]["name"]
        with contextlib.suppress(KubeError):
            if "deletionTimestamp" in pod["metadata"]:
                self.kube.delete("Pod", name, self.namespace, now=True)
            elif not has_condition(pod, "Ready"):
                status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
                self.kube.patch("Pod", f"{name}/status", self.namespace, {"status": status})
