from collections.abc import Mapping
from typing import Annotated, Any

from constructs_lib.k8s.containers import RESTRICTED
from constructs_lib.k8s.names import DnsLabel, Image, Port
from constructs_lib.k8s.objects import copied, present
from constructs_lib.k8s.parts import literal, variable
from constructs_lib.k8s.pods import containers
from constructs_lib.k8s.resources import SMALL, Requirements, merged
from constructs_lib.k8s.types import PodSpec
from constructs_lib.mixins.env import Variables
from constructs_lib.mixins.mixin import PodMixin
from constructs_lib.spec.errors import refuse
from constructs_lib.spec.struct import text


class Sidecar(PodMixin):
    """Adds a container with no privileges. Another container of the same name is an error.

    In a pod that runs to its end it is a native sidecar, so that the Job still finishes.
    """

    name: DnsLabel
    image: Image
    command: list[str] = []
    args: list[str] = []
    env: Variables = {}
    ports: Mapping[
        Annotated[str, text("[a-z]([-a-z0-9]*[a-z0-9])?", "a name of up to 15 characters", 15)], Port
    ] = {}
    resources: Requirements = {}

    def edit_pod(self, pod: PodSpec) -> None:
        ends = pod.get("restartPolicy", "Always") != "Always"
        sidecar: Any = present(
            name=self.name,
            image=self.image,
            command=[literal(word) for word in self.command],
            args=[literal(word) for word in self.args],
            env=[variable(name, value) for name, value in self.env.items()],
            ports=[{"name": name, "containerPort": port} for name, port in self.ports.items()],
            resources=merged(SMALL, self.resources),
            restartPolicy="Always" if ends else None,
            securityContext=copied(RESTRICTED),
        )
        same_name = next((each for each in containers(pod) if each["name"] == self.name), None)
        if same_name is None:
            (pod.setdefault("initContainers", []) if ends else pod["containers"]).append(sidecar)
        elif (same_name["image"].rpartition("/")[2], same_name.get("command")) != (
            self.image.rpartition("/")[2],
            sidecar.get("command"),
        ):
            raise refuse(f"already has another container named `{self.name}`", "name")
