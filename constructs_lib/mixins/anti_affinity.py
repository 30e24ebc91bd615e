from collections.abc import Iterator
from typing import Annotated, ClassVar

from msgspec import Meta

from constructs_lib.k8s.affinity import keep_apart, set_term
from constructs_lib.k8s.names import HOSTNAME, LabelKey
from constructs_lib.k8s.operated import placements
from constructs_lib.k8s.pods import is_replicated
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.mixin import Mixin, Siblings
from constructs_lib.spec.errors import Problem


class AntiAffinity(Mixin):
    """Keeps the replicas of each Deployment and StatefulSet apart, and Rook's daemons other than OSDs.

    It replaces the workload's own term for the same topology key; node affinity and other terms stay. A
    Deployment's term counts one revision's pods, so it does not block a rolling update.
    """

    survives_patches: ClassVar[bool] = True

    topology_key: LabelKey = HOSTNAME
    """The node label whose values are the domains."""
    required: bool = False
    """Leave a pod pending rather than put two in one domain."""
    weight: Annotated[int, Meta(ge=1, le=100)] | None = None
    """Of a term that is not required: by default 100."""

    def problems(self) -> Iterator[Problem]:
        if self.required and self.weight:
            yield Problem(("weight",), "a required term has no weight")

    def matches(self, manifest: Manifest) -> bool:
        return is_replicated(manifest) or any(each.replicas for each in placements(manifest))

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        weight = self.weight or 100
        if is_replicated(manifest):
            keep_apart(manifest, self.topology_key, required=self.required, weight=weight)
        for each in placements(manifest):
            if each.replicas:
                term = {"topologyKey": self.topology_key, "labelSelector": {"matchLabels": each.replicas}}
                set_term(
                    each.own("podAntiAffinity"), each.replicas, term, required=self.required, weight=weight
                )
