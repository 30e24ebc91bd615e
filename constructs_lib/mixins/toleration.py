from collections.abc import Iterator
from typing import ClassVar, Literal

from constructs_lib.k8s.components import Count
from constructs_lib.k8s.names import LabelKey, LabelValue
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.operated import Placement
from constructs_lib.k8s.types import Effect, Json, PodSpec
from constructs_lib.mixins.mixin import PlacementMixin
from constructs_lib.spec.errors import Problem


class Toleration(PlacementMixin):
    """Lets pods run on nodes with a taint. It adds to the tolerations that a pod or a Rook daemon has."""

    survives_patches: ClassVar[bool] = True

    key: LabelKey | None = None
    value: LabelValue | None = None
    """By default any."""
    effect: Effect | None = None
    """By default any."""
    operator: Literal["Exists", "Equal"] | None = None
    """Follows from `value`. `Exists` with no key tolerates every taint."""
    toleration_seconds: Count | None = None
    """How long a pod stays after a `NoExecute` taint appears: by default for ever."""

    def problems(self) -> Iterator[Problem]:
        if self.key is None and self.operator != "Exists":
            yield Problem((), "`key` is missing; to tolerate every taint, say `operator: Exists`")
        if self.value and self.operator == "Exists":
            yield Problem(("value",), "contradicts the operator `Exists`")
        if self.toleration_seconds is not None and self.effect != "NoExecute":
            yield Problem(("toleration_seconds",), "needs the effect `NoExecute`")

    def edit_pod(self, pod: PodSpec) -> None:
        pod["tolerations"] = self._added(pod.get("tolerations") or [])

    def edit_placement(self, placement: Placement) -> None:
        if not placement.inherits:
            placement.edit()["tolerations"] = self._added(placement.get().get("tolerations") or [])

    def _added(self, tolerations: list[Json]) -> list[Json]:
        toleration = present(
            key=self.key,
            operator=self.operator or ("Exists" if self.value is None else "Equal"),
            value=self.value,
            effect=self.effect,
            tolerationSeconds=self.toleration_seconds,
        )
        return tolerations if toleration in tolerations else [*tolerations, toleration]
