"""A cluster that runs its pods: the real control plane, and the runner in the kubelet's place."""

import contextlib
import os
import signal
import subprocess

from tests.cluster.control_plane import ControlPlane
from tests.cluster.kube import wait_until
from tests.live.runner.dns import NameServer, resolv_conf
from tests.live.runner.isolation import is_isolated
from tests.live.runner.kubelet import Kubelet
from tests.live.runner.network import Network
from tests.live.runner.progress import describe, unfinished
from tests.live.runner.services import ANY_NAMESPACE


class Cluster:
    """`with Cluster(folder) as cluster:` starts an empty one. A test resolves the names of the newest."""

    def __init__(self, folder, *, scheduler=True):
        self.folder = folder
        self._scheduler = scheduler

    def __enter__(self):
        if not is_isolated():
            raise RuntimeError("a Cluster changes the network and mounts, so it runs only in tests/live")
        # The modes of new files in volumes and images follow from it.
        os.umask(0o022)
        with contextlib.ExitStack() as stack:
            self.network = network = stack.enter_context(Network())
            self.control_plane = stack.enter_context(
                ControlPlane(
                    self.folder / "control-plane",
                    address=network.gateway,
                    services=network.services,
                    scheduler=self._scheduler,
                )
            )
            self.kube = self.control_plane.kube
            self._publish_api_server()
            self._kubelet = stack.enter_context(Kubelet(self.kube, network, self.folder))
            stack.enter_context(self._name_server())
            self._stack = stack.pop_all()
        self.runs = self._kubelet.runs
        self.nodes = self._kubelet.nodes
        return self

    def __exit__(self, *_):
        self._stack.close()
        self._raise_errors()

    def add_node(self, name, labels=None, taints=(), capacity=None):
        node = self._kubelet.add_node(name)
        self.kube.add_node(name, labels, taints, capacity, node.address)
        return node

    def wait_until(self, check, what="the condition", timeout=600):
        """Poll `check`. A time-out shows the state and output of each pod that is not ready."""

        def checked():
            self._raise_errors()
            return check()

        return wait_until(checked, what, timeout, interval=0.5, explain=self.describe)

    def wait_ready(self, namespace=None, timeout=600, *, crashes=None):
        """Wait until every workload is rolled out, every Job complete, and every deleted pod gone.

        With `crashes`, it fails as soon as there have been more than that many.
        """

        def settled():
            assert crashes is None or len(self.crashes()) <= crashes, self.crashes()[-1].log[-4000:]
            leaving = any("deletionTimestamp" in pod["metadata"] for pod in self._manifests(namespace))
            return not leaving and not any(unfinished(self._kubelet, namespace))

        self.wait_until(settled, "all workloads", timeout)

    def describe(self):
        return describe(self._kubelet)

    def pods(self, namespace=None, selector=""):
        """The pods that match, but not those that are being deleted."""
        found = self.kube.list("Pod", namespace, selector)
        return [pod for pod in found if "deletionTimestamp" not in pod["metadata"]]

    def exec(self, pod, *command, container=None, stdin="", timeout=300, check=True):
        """Run a command in a container. `pod` is a manifest, or a running pod's name or the start of it."""
        done = self._container(pod, container).sandbox.exec(command, timeout, stdin)
        if check and done.returncode:
            raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def logs(self, pod="", container=None):
        """All output so far of the pods whose names start with `pod`, deleted ones too."""
        runs = (run for run in self.runs if run.pod.startswith(pod) and container in (None, run.container))
        return "".join(run.log for run in runs)

    def crashes(self):
        return [run for run in self.runs if run.crashed]

    @property
    def command_lines(self):
        """Each container's command, and those of the processes that were seen inside."""
        return self._kubelet.command_lines.copy()

    def claim_folder(self, name, namespace):
        return self._kubelet.storage.folder(namespace, name)

    def kill_container(self, pod, container=None):
        """SIGKILL one container. That counts as a crash, and its restart policy applies."""
        self._container(pod, container).sandbox.signal(signal.SIGKILL)

    def kill_pods(self, namespace=None, selector=""):
        """SIGKILL and delete every running pod that matches, and wait until they are gone."""
        uids = {pod["metadata"]["uid"] for pod in self.kube.list("Pod", namespace, selector)}
        pods = [
            pod for pod in list(self._kubelet.pods.values()) if pod.uid in uids and not pod.stopped.is_set()
        ]
        self._kubelet.kill(pods)
        self.wait_until(lambda: not any(pod.uid in self._kubelet.pods for pod in pods), "killed pods to go")

    def _manifests(self, namespace):
        return [
            pod for pod in self._kubelet.manifests.all() if namespace in (None, pod["metadata"]["namespace"])
        ]

    def _container(self, pod, name):
        prefix = pod if isinstance(pod, str) else pod["metadata"]["name"]
        for found in sorted(self._kubelet.pods.copy().values(), key=lambda candidate: candidate.name):
            for container in found.containers if found.name.startswith(prefix) else []:
                if container.name == (name or found.apps[0].name) and "running" in container.state:
                    return container
        raise LookupError(f"no running container {name or ''} in a pod {prefix}*\n{self.describe()}")

    def _raise_errors(self):
        if self._kubelet.errors:
            raise RuntimeError(f"the pod runner failed:\n{self._kubelet.errors.pop(0)}")

    def _publish_api_server(self):
        labels = {"kubernetes.io/service-name": "kubernetes"}
        self.kube.create(
            {
                "kind": "EndpointSlice",
                "metadata": {"name": "api-server", "namespace": "default", "labels": labels},
                "addressType": "IPv4",
                "endpoints": [{"addresses": [self.network.gateway]}],
                "ports": [{"name": "https", "port": self.control_plane.port}],
            }
        )

    @contextlib.contextmanager
    def _name_server(self):
        config = self.folder / "resolv.conf"
        config.write_text(resolv_conf(self.network.gateway, ANY_NAMESPACE))
        with NameServer(self.network.gateway, lambda name: self._kubelet.services.names.get(name)) as server:
            self._kubelet.spawn(server.serve_forever)
            subprocess.run(["mount", "--bind", config, "/etc/resolv.conf"], check=True)
            yield
            subprocess.run(["umount", "--lazy", "/etc/resolv.conf"], check=True)
            server.shutdown()
