"""From a `Process` to a container."""

from constructs_lib.k8s import shipping
from constructs_lib.k8s.components import Probe, Probes
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.parts import Health, Process, Script, as_json, literal, variable
from constructs_lib.k8s.types import Json

RESTRICTED: Json = {
    "allowPrivilegeEscalation": False,
    "readOnlyRootFilesystem": True,
    "capabilities": {"drop": ["ALL"]},
}


def scripts_of(process: Process) -> frozenset[str]:
    """Every module that the container needs."""
    probes = (process.health.ready, process.health.alive) if process.health else ()
    scripts = [
        each.module for each in (process.command, process.pre_stop, *probes) if isinstance(each, Script)
    ]
    return shipping.with_imports(*scripts, *process.scripts)


def container(process: Process, image: str, pull_policy: str, resources: Json, probes: Probes) -> Json:
    """The container, but for its mounts."""
    command, env = process.command, dict(process.env)
    if scripts_of(process):
        env |= shipping.ENVIRONMENT
    if isinstance(command, Script):
        env |= {"SETTINGS": as_json(command.settings)} if command.settings else {}
        command = command.command
    ports = [
        {"name": name, "containerPort": port, "protocol": protocol(name)}
        for name, port in process.ports.items()
    ]
    return present(
        name=process.name,
        image=process.image or image,
        imagePullPolicy=pull_policy,
        command=[literal(word) for word in command],
        env=[variable(name, value) for name, value in env.items()],
        ports=ports,
        resources=resources,
        **(_probes(process.health, probes) if process.health else {}),
        lifecycle=process.pre_stop and {"preStop": _handler(process.pre_stop)},
        securityContext=present(**RESTRICTED | process.security),
        # A script's last words are why it stopped, and `kubectl describe` then shows them.
        terminationMessagePolicy="FallbackToLogsOnError",
    )


def protocol(port_name: str) -> str:
    return "UDP" if port_name.endswith("udp") else "TCP"


def _handler(action: Json | Script) -> Json:
    return {"exec": {"command": action.command}} if isinstance(action, Script) else action


def _probes(health: Health, probes: Probes) -> Json:
    def probe(action: Json | Script | None, timing: Probe, period: int, failures: int) -> Json | None:
        if action is None or not timing.enabled:
            return None
        return _handler(action) | present(
            initialDelaySeconds=timing.initial_delay,
            periodSeconds=timing.period or period,
            timeoutSeconds=timing.timeout or health.timeout,
            failureThreshold=timing.failures or failures,
        )

    return {
        "startupProbe": probe(health.alive and health.ready, probes.startup, 5, 180),
        "readinessProbe": probe(health.ready, probes.readiness, health.period, 3),
        "livenessProbe": probe(health.alive, probes.liveness, health.period * 3, 4),
    }
