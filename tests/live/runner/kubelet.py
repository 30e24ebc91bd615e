"""Takes the place of every Node's kubelet: runs each pod that is bound to one of its Nodes."""

import threading
import traceback
import uuid
from dataclasses import dataclass
from pathlib import Path

from tests.cluster.kube import wait_until
from tests.live.runner.layers import Layers
from tests.live.runner.network import Host
from tests.live.runner.pod import Pod
from tests.live.runner.record import sample_command_lines
from tests.live.runner.services import Services
from tests.live.runner.storage import Storage
from tests.live.runner.watch import Watch

_HOST_FOLDERS = "dev/pts dev/shm etc lib/modules proc run/udev sys/fs/cgroup tmp var/lib var/log"


@dataclass(frozen=True)
class Node:
    name: str
    host: Host
    # What a hostPath of `/` shows.
    root: Path

    @property
    def address(self):
        return self.host.address


class Kubelet:
    def __init__(self, kube, network, folder):
        self.kube = kube
        self.network = network
        self.folder = folder
        self.layers = Layers(folder / "images")
        self.services = Services(kube, network)
        self.storage = Storage(kube, folder / "claims")
        self.configs = {kind: Watch(kube, kind, self._wake_pods) for kind in ("ConfigMap", "Secret")}
        self.manifests = Watch(kube, "Pod", self._sync_pods)
        self.nodes = {}
        self.pods = {}
        self.runs = []
        self.command_lines = set()
        self.errors = []
        self._stopped = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        for watch in (
            *self.configs.values(),
            self.services.services,
            self.services.slices,
            self.storage.claims,
        ):
            self.spawn(watch.run)
        wait_until(lambda: self.services.services.get("default", "kubernetes"), "the API server's Service")
        self.spawn(self.manifests.run)
        self.spawn(lambda: sample_command_lines(self.command_lines, self._stopped))
        return self

    def __exit__(self, *_):
        with self._lock:
            self._stopped.set()
        self.kill(list(self.pods.values()))
        for node in self.nodes.values():
            self.network.remove(node.host)

    def spawn(self, work):
        """Run `work` in a thread. What it raises fails the test that is waiting."""

        def guarded():
            try:
                work()
            except Exception:
                if not self._stopped.is_set():
                    self.errors.append(traceback.format_exc())

        threading.Thread(target=guarded, daemon=True).start()

    def add_node(self, name):
        node = Node(name, self.network.add_node(), self.folder / "nodes" / name)
        for folder in _HOST_FOLDERS.split():
            (node.root / folder).mkdir(parents=True)
        (node.root / "var/run").symlink_to("../run")
        for link, target in {"fd": "", "stdin": "0", "stdout": "1", "stderr": "2"}.items():
            (node.root / "dev" / link).symlink_to(f"/proc/self/fd/{target}")
        (node.root / "etc/machine-id").write_text(uuid.uuid4().hex + "\n")
        self.nodes[name] = node
        return node

    def kill(self, pods):
        for pod in pods:
            pod.kill()
        wait_until(lambda: all(pod.stopped.is_set() for pod in pods), "killed pods to end")

    def _wake_pods(self):
        for pod in list(self.pods.values()):
            pod.wake()

    def _sync_pods(self):
        manifests = {manifest["metadata"]["uid"]: manifest for manifest in self.manifests.all()}
        with self._lock:
            if self._stopped.is_set():
                return
            for uid in self.pods.keys() - manifests.keys():
                self.pods.pop(uid).kill()
            for uid, manifest in manifests.items():
                if uid in self.pods:
                    self.pods[uid].update(manifest)
                elif node := self.nodes.get(manifest["spec"].get("nodeName")):
                    self.pods[uid] = Pod(self, manifest, node)
                    self.spawn(self.pods[uid].run)
