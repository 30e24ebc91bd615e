"""The containers of a pod share its network, so the second to listen on a port fails."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.model.objects import Model


@rule("pod-port-clash", "Give one of the containers another port.")
def check(model: Model) -> Iterator[Fault]:
    for ref, workload in model.workloads.items():
        sidecars = [each for each in workload.init_containers if each.get("restartPolicy") == "Always"]
        owners: dict[str, str] = {}
        for container in (*sidecars, *workload.containers):
            for each in container.get("ports", ()):
                port, name = f"{each['containerPort']}/{each.get('protocol', 'TCP')}", container["name"]
                if owners.setdefault(port, name) != name:
                    yield Fault(ref, f"containers `{owners[port]}` and `{name}` both listen on {port}")
