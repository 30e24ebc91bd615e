"""One pod through its life: network, volumes, init containers, containers, status, deletion."""

import contextlib
import threading
import time

from tests.cluster.kube import KubeError
from tests.live.runner.container import Container, timestamp
from tests.live.runner.dns import resolv_conf
from tests.live.runner.errors import Waiting
from tests.live.runner.sandbox import Mount
from tests.live.runner.volumes import Volumes


class Pod:
    def __init__(self, kubelet, manifest, node):
        self.kubelet = kubelet
        self.manifest = manifest
        self.node = node
        self.spec = manifest["spec"]
        self.namespace, self.name, self.uid = (manifest["metadata"][k] for k in ("namespace", "name", "uid"))
        self.folder = kubelet.folder / "pods" / f"{self.namespace}_{self.name}_{self.uid[:8]}"
        own_name = self.spec.get("hostname") or self.name[:63].rstrip("-.")
        self.hostname = node.name if self.spec.get("hostNetwork") else own_name
        self._inits = [Container(self, spec, init=True) for spec in self.spec.get("initContainers", [])]
        self.apps = [Container(self, spec, init=False) for spec in self.spec["containers"]]
        self.containers = [*self._inits, *self.apps]
        self.volumes = Volumes(self)
        self.waiting_for = None
        self.stopped = threading.Event()
        self._wake = threading.Event()
        self._killed = self._initialized = False
        self._began = timestamp()
        self._conditions = {}
        self._reported = None

    def wake(self):
        self._wake.set()

    def update(self, manifest):
        if manifest is not self.manifest:
            self.manifest = manifest
            self.wake()

    def kill(self):
        """End every process at once, as a power cut would."""
        self._killed = True
        for container in self.containers:
            container.stop(0)
        self.wake()

    @property
    def _deleting(self):
        return self._killed or "deletionTimestamp" in self.manifest["metadata"]

    def run(self):
        network = self.kubelet.network
        try:
            with contextlib.ExitStack() as stack:
                self.host = self.node.host
                if not self.spec.get("hostNetwork"):
                    self.host = network.add_pod()
                    stack.callback(network.remove, self.host)
                    for each in self.spec["securityContext"].get("sysctls", ()):
                        self.host.set(each["name"], each["value"])
                stack.callback(self.kubelet.storage.detach, self)
                stack.callback(self._stop)
                self.system_mounts = self._write_system_files()
                self._start()
        finally:
            self.stopped.set()
        succeeded = all(container.exit_code == 0 for container in self.apps)
        self._report("Succeeded" if succeeded else "Failed")
        while not self._deleting:
            self._wake.wait()
            self._wake.clear()
        self._call("DELETE", "", {"gracePeriodSeconds": 0, "preconditions": {"uid": self.uid}})

    def _start(self):
        if not self._until(lambda: not self.waiting_for):
            return
        for container in self._inits:
            container.start()
            running = self._until(lambda c=container: not c.active or (c.sidecar and c.started))
            if not running or (not container.sidecar and container.exit_code != 0):
                return
        self._initialized = True
        for container in self.apps:
            container.start()
        self._until(lambda: not any(container.active for container in self.apps))

    def _stop(self):
        """Sidecars outlive the others, and stop in reverse order."""
        grace = self.spec["terminationGracePeriodSeconds"]
        deadline = time.monotonic() + self.manifest["metadata"].get("deletionGracePeriodSeconds", grace)
        sidecars = [[container] for container in reversed(self._inits) if container.sidecar]
        for group in [[container for container in self.containers if not container.sidecar], *sidecars]:
            for container in group:
                container.stop(0 if self._killed else max(deadline - time.monotonic(), 1))
            while any(container.active for container in group):
                self._wake.wait()
                self._wake.clear()

    def _until(self, condition):
        """Keep volumes and status fresh until `condition()` holds. False if the pod is deleted first."""
        while True:
            self._wake.clear()
            if self._deleting:
                return False
            try:
                self.volumes.sync()
                self.waiting_for = None
            except (Waiting, KubeError) as reason:
                self.waiting_for = str(reason)
            if condition():
                return True
            self._report("Running" if any(container.run for container in self.apps) else "Pending")
            self._wake.wait(0.5 if self.waiting_for else None)

    def _write_system_files(self):
        shm = self.folder / "shm"
        shm.mkdir(parents=True)
        shm.chmod(0o1777)
        domain = f"{self.namespace}.svc.cluster.local"
        full_name = f"{self.hostname}.{self.spec['subdomain']}.{domain} " if "subdomain" in self.spec else ""
        hosts = ["127.0.0.1 localhost", "::1 localhost", f"{self.host.address} {full_name}{self.hostname}"]
        hosts += [" ".join([alias["ip"], *alias["hostnames"]]) for alias in self.spec.get("hostAliases", [])]
        policy = self.spec["dnsPolicy"]
        in_cluster = policy == "ClusterFirstWithHostNet" or (
            policy == "ClusterFirst" and not self.spec.get("hostNetwork")
        )
        files = {
            "hosts": "\n".join(hosts) + "\n",
            "hostname": self.hostname + "\n",
            # A Node's own resolver knows no Service.
            "resolv.conf": resolv_conf(self.kubelet.network.gateway, domain) if in_cluster else "",
        }
        for name, text in files.items():
            (self.folder / name).write_text(text)
        return [Mount(shm, "/dev/shm"), *(Mount(self.folder / name, f"/etc/{name}") for name in files)]

    def _report(self, phase):
        ready = all(
            container.ready for container in self.containers if container.sidecar or not container.init
        )
        holds = {
            "Initialized": self._initialized or not self._inits,
            "ContainersReady": ready,
            "Ready": ready,
        }
        for name, value in holds.items():
            if self._conditions.get(name, {}).get("status") != str(value):
                self._conditions[name] = {
                    "type": name,
                    "status": str(value),
                    "lastTransitionTime": timestamp(),
                }
        status = {
            "phase": phase,
            "startTime": self._began,
            "conditions": list(self._conditions.values()),
            "hostIP": self.node.address,
            "hostIPs": [{"ip": self.node.address}],
            "podIP": self.host.address,
            "podIPs": [{"ip": self.host.address}],
            "initContainerStatuses": [container.status() for container in self._inits],
            "containerStatuses": [container.status() for container in self.apps],
        }
        if status != self._reported:
            change = {"metadata": {"uid": self.uid}, "status": status}
            self._call("PATCH", "/status", change, content_type="application/strategic-merge-patch+json")
            self._reported = status

    def _call(self, method, suffix, body, **options):
        kube = self.kubelet.kube
        try:
            kube.request(method, kube.path("Pod", self.name, self.namespace) + suffix, body, **options)
        except KubeError as error:
            # The pod is gone, or another has taken its name.
            if error.code not in (404, 409) and "metadata.uid" not in str(error):
                raise
