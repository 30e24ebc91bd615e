"""Selectors that match those of workloads that already run."""

from collections.abc import Iterator

from constructs_lib.k8s.components import NodeLabels
from constructs_lib.k8s.names import LabelKey
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.mixin import Mixin, Siblings
from constructs_lib.spec.errors import Problem

_WORKLOADS = ("Deployment", "DaemonSet", "StatefulSet")


class Selector(Mixin):
    """Changes the selectors of workloads, to take over ones that exist: a selector cannot change later.

    Pods get the added labels, and keep the others. Services and disruption budgets lose the removed keys
    too, so that they select the old pods and the new.
    """

    add: NodeLabels = {}
    remove: list[LabelKey] = []

    def problems(self) -> Iterator[Problem]:
        if not (self.add or self.remove):
            yield Problem((), "give `add` or `remove`")

    def matches(self, manifest: Manifest) -> bool:
        selects = manifest["kind"] in (*_WORKLOADS, "Service", "PodDisruptionBudget")
        return selects and bool(manifest["spec"].get("selector"))

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        spec = manifest["spec"]
        labels = (
            spec["selector"] if manifest["kind"] == "Service" else spec["selector"].get("matchLabels", {})
        )
        for key in self.remove:
            labels.pop(key, None)
        if manifest["kind"] in _WORKLOADS:
            spec["selector"]["matchLabels"] = labels | dict(self.add)
            spec["template"]["metadata"]["labels"] |= self.add
