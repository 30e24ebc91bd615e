from typing import Annotated, ClassVar

from msgspec import Meta

from constructs_lib.k8s.affinity import REQUIRED
from constructs_lib.k8s.components import NodeLabels
from constructs_lib.k8s.labels import expressions
from constructs_lib.k8s.operated import Placement
from constructs_lib.k8s.types import Json, PodSpec
from constructs_lib.mixins.mixin import PlacementMixin
from constructs_lib.spec.errors import refuse


class NodeSelector(PlacementMixin):
    """Adds labels to the node selector; another value for a key is an error.

    It skips DaemonSets unless they are named, since a narrower selector takes their pods off hosts at once.
    Rook's daemons get the labels in each term of their required node affinity.
    """

    only_if_named: ClassVar[tuple[str, ...]] = ("DaemonSet",)

    labels: Annotated[NodeLabels, Meta(min_length=1)]

    def edit_pod(self, pod: PodSpec) -> None:
        selector = pod.setdefault("nodeSelector", {})
        for key, value in self.labels.items():
            if selector.setdefault(key, value) != value:
                raise refuse(f"already selects nodes with `{selector[key]}`, not `{value}`", "labels", key)

    def edit_placement(self, placement: Placement) -> None:
        if placement.inherits and placement.get().get("nodeAffinity") is None:
            return
        required = placement.own("nodeAffinity").setdefault(REQUIRED, {})
        for term in required.setdefault("nodeSelectorTerms", [{}]):
            rules = term.setdefault("matchExpressions", [])
            for key, value in self.labels.items():
                if (rule := {"key": key, "operator": "In", "values": [value]}) not in rules:
                    rules.append(rule)
        for key, value in self.labels.items():
            if not any(_allows(term, key, value) for term in required["nodeSelectorTerms"]):
                raise refuse(f"already selects nodes on which it cannot be `{value}`", "labels", key)


def _allows(term: Json, key: str, value: str) -> bool:
    return all(each.holds({key: value}) for each in expressions(term["matchExpressions"]) if each.key == key)
