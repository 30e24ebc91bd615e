"""One container of a pod through its life: start, probe, restart, stop."""

import signal
import threading
import time

from tests.live.runner.environment import command_of, variables_of
from tests.live.runner.errors import Waiting
from tests.live.runner.images import IMAGES, SYSTEM_PATH, name_of
from tests.live.runner.probes import Probe, perform
from tests.live.runner.record import Run
from tests.live.runner.sandbox import Mount, Sandbox, filesystem
from tests.live.runner.security import Identity

_MAX_BACK_OFF = 10
_MAX_HOOK_TIME = 600


def timestamp(seconds=None):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class Container:
    def __init__(self, pod, spec, *, init):
        self.pod = pod
        self.spec = spec
        self.name = spec["name"]
        self.init = init
        self.sidecar = init and spec.get("restartPolicy") == "Always"
        self.state = {"waiting": {"reason": "PodInitializing"}}
        self.started = self.ready = self.active = False
        self.run = self.sandbox = None
        self.exited = threading.Event()
        self._last_state = {}
        self._starts = 0
        self._grace = None
        self._wake = threading.Event()
        self._message = pod.folder / f"{self.name}.message"

    @property
    def exit_code(self):
        """None until it has ended for good."""
        return None if self.active else self.state.get("terminated", {}).get("exitCode")

    def status(self):
        return {
            "name": self.name,
            "image": self.spec["image"],
            "imageID": "",
            "state": self.state,
            "lastState": self._last_state,
            "restartCount": max(self._starts - 1, 0),
            "started": self.started,
            "ready": self.exit_code == 0 if self.init and not self.sidecar else self.ready,
        }

    def start(self):
        self.active = True
        self.pod.kubelet.spawn(self._supervise)

    def stop(self, grace):
        self._grace = grace
        if grace == 0 and self.sandbox:
            self.sandbox.signal(signal.SIGKILL)
        self._wake.set()

    def _supervise(self):
        try:
            # Probes come from the Node, so 127.0.0.1 is the Node's.
            self.pod.node.host.enter()
            while self._grace is None:
                try:
                    self._launch()
                except Waiting as reason:
                    self._wait(0.5, "CreateContainerConfigError", str(reason))
                    continue
                self._watch_over()
                if not self._restarts() or self._grace is not None:
                    break
                self._last_state = self.state
                self._wait(min(2 ** (self._starts - 1), _MAX_BACK_OFF), "CrashLoopBackOff", "")
        finally:
            self.active = False
            self.pod.wake()

    def _wait(self, seconds, reason, message):
        self.state = {"waiting": {"reason": reason, "message": message}}
        self.pod.wake()
        self._wake.clear()
        if self._grace is None:
            self._wake.wait(seconds)

    def _restarts(self):
        policy = self.pod.spec["restartPolicy"]
        if self.sidecar or (policy == "Always" and not self.init):
            return True
        return self.run.exit_code != 0 and policy != "Never"

    def _launch(self):
        pod, name = self.pod, name_of(self.spec["image"])
        image = IMAGES[name]
        identity = Identity(pod.spec, self.spec, image)
        variables = variables_of(pod, self.spec)
        command = command_of(self.spec, image, variables)
        self._message.write_text("")
        self._message.chmod(0o666)
        mounts = [
            *pod.system_mounts,
            Mount(self._message, self.spec["terminationMessagePath"]),
            *pod.volumes.mounts(self.spec, variables),
        ]
        self.exited.clear()
        self.sandbox = Sandbox(
            command,
            env={"PATH": SYSTEM_PATH, "HOME": identity.home, "HOSTNAME": pod.hostname}
            | image.env
            | variables,
            identity=identity,
            options=filesystem(image, pod.kubelet.layers.of(name), mounts, identity.read_only_root)
            + identity.devices,
            network=pod.host.namespace,
            hostname=pod.hostname,
            directory=self.spec.get("workingDir", "/"),
        )
        self._starts += 1
        self.run = Run(
            namespace=pod.namespace,
            pod=pod.name,
            labels=pod.manifest["metadata"].get("labels", {}),
            node=pod.node.name,
            container=self.name,
            image=self.spec["image"],
            command=command,
            log_file=pod.folder / f"{self.name}.{self._starts}.log",
        )
        self.run.log_file.touch()
        pod.kubelet.runs.append(self.run)
        pod.kubelet.command_lines.add(" ".join(command))
        pod.kubelet.spawn(self._follow)

    def _follow(self):
        self.run.exit_code = self.sandbox.follow(self.run.log_file)
        self.run.finished = time.time()
        self.exited.set()
        self._wake.set()

    def _watch_over(self):
        run = self.run
        self.state = {"running": {"startedAt": timestamp(run.started)}}
        self.pod.wake()
        healthy = self._hook("postStart", _MAX_HOOK_TIME) and self._probe()
        unasked = self._grace is None
        self._terminate(self.pod.spec["terminationGracePeriodSeconds"] if unasked else self._grace)
        run.crashed = unasked and (not healthy or run.exit_code != 0 or self._restarts())
        message = self._message.read_text(errors="replace")
        if not message and run.exit_code and self.spec["terminationMessagePolicy"] != "File":
            message = run.log[-2048:]
        self.started = self.ready = False
        self.state = {
            "terminated": {
                "exitCode": run.exit_code,
                "reason": "Error" if run.exit_code else "Completed",
                "message": message,
                "startedAt": timestamp(run.started),
                "finishedAt": timestamp(run.finished),
            }
        }

    def _probe(self):
        """Probe until the container exits or is told to stop. False if it must be restarted."""
        startup = Probe(self, "startupProbe", eager=True)
        while not startup.passing:
            if not self._sleep_until(startup.due):
                return True
            startup.run_if_due()
            if not startup.passing and startup.out_of_time:
                return False
        readiness, liveness = (
            Probe(self, "readinessProbe", eager=True),
            Probe(self, "livenessProbe", eager=False),
        )
        while liveness.passing:
            if (self.started, self.ready) != (True, readiness.passing):
                self.started, self.ready = True, readiness.passing
                self.pod.wake()
            if not self._sleep_until(min(readiness.due, liveness.due)):
                return True
            readiness.run_if_due()
            liveness.run_if_due()
        return False

    def _sleep_until(self, moment):
        """False if the container exits or is told to stop first."""
        self._wake.clear()
        if self._grace is not None or self.exited.is_set():
            return False
        return not self._wake.wait(min(moment - time.monotonic(), 3600))

    def _hook(self, name, timeout):
        action = self.spec.get("lifecycle", {}).get(name)
        if failure := action and perform(action, self, timeout):
            self.run.note(f"{name} failed: {failure}")
        return not failure

    def _terminate(self, grace):
        if grace and not self.exited.is_set():
            deadline = time.monotonic() + grace
            self._hook("preStop", grace)
            self.sandbox.signal(signal.SIGTERM)
            self.exited.wait(max(deadline - time.monotonic(), 2))
        self.sandbox.signal(signal.SIGKILL)
        self.exited.wait()
