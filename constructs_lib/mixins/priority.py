from constructs_lib.k8s.names import DnsName
from constructs_lib.k8s.types import PodSpec
from constructs_lib.mixins.mixin import PodMixin


class Priority(PodMixin):
    """Sets the pods' priority class."""

    class_name: DnsName

    def edit_pod(self, pod: PodSpec) -> None:
        pod["priorityClassName"] = self.class_name
