from collections.abc import Iterator, Mapping

from constructs_lib.k8s.resources import Quantity, ResourceName, merged
from constructs_lib.k8s.types import PodSpec
from constructs_lib.mixins.containers import ContainerMixin
from constructs_lib.spec.errors import Problem


class Resources(ContainerMixin):
    """Sets the requests and limits that it names. A limit lowers an earlier request that is above it."""

    requests: Mapping[ResourceName, Quantity] = {}
    limits: Mapping[ResourceName, Quantity] = {}

    def problems(self) -> Iterator[Problem]:
        if not merged({}, {"requests": self.requests, "limits": self.limits}):
            yield Problem((), "give `requests`, `limits` or both")

    def edit_pod(self, pod: PodSpec) -> None:
        for each in self.chosen(pod):
            each["resources"] = merged(
                each.get("resources", {}), {"requests": self.requests, "limits": self.limits}
            )
