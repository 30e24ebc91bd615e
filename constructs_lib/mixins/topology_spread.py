from constructs_lib.k8s.affinity import own_pods
from constructs_lib.k8s.components import Positive
from constructs_lib.k8s.names import LabelKey
from constructs_lib.k8s.pods import is_replicated
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.mixin import Mixin, Siblings, put


class TopologySpread(Mixin):
    """Spreads the replicas of each Deployment and StatefulSet evenly. It sets the constraint for its key."""

    topology_key: LabelKey = "topology.kubernetes.io/zone"
    max_skew: Positive = 1
    """How many more pods one domain may have than another."""
    required: bool = False
    """Leave a pod pending rather than exceed the skew."""

    def matches(self, manifest: Manifest) -> bool:
        return is_replicated(manifest)

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        constraint = {
            "topologyKey": self.topology_key,
            "maxSkew": self.max_skew,
            "whenUnsatisfiable": "DoNotSchedule" if self.required else "ScheduleAnyway",
            **own_pods(manifest),
        }
        pod = manifest["spec"]["template"]["spec"]
        put(pod.setdefault("topologySpreadConstraints", []), constraint, "topologyKey")
