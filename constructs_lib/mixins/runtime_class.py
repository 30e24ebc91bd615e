from constructs_lib.k8s.names import DnsName
from constructs_lib.k8s.types import PodSpec
from constructs_lib.mixins.mixin import PodMixin


class RuntimeClass(PodMixin):
    """Sets the pods' runtime class."""

    class_name: DnsName

    def edit_pod(self, pod: PodSpec) -> None:
        pod["runtimeClassName"] = self.class_name
