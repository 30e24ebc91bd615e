from typing import Annotated, ClassVar

from msgspec import Meta

from constructs_lib.k8s.components import NodeLabels
from constructs_lib.k8s.types import PodSpec
from constructs_lib.mixins.mixin import PodMixin
from constructs_lib.spec.errors import refuse


class NodeSelector(PodMixin):
    """Adds labels to the node selector; another value for a key is an error.

    It skips DaemonSets unless they are named, since a narrower selector takes their pods off hosts at once.
    """

    only_if_named: ClassVar[tuple[str, ...]] = ("DaemonSet",)

    labels: Annotated[NodeLabels, Meta(min_length=1)]

    def edit_pod(self, pod: PodSpec) -> None:
        selector = pod.setdefault("nodeSelector", {})
        for key, value in self.labels.items():
            if selector.setdefault(key, value) != value:
                raise refuse(f"already selects nodes with `{selector[key]}`, not `{value}`", "labels", key)
