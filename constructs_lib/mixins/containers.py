"""The base of mixins that change containers."""

from constructs_lib.k8s.pods import containers, pod_template
from constructs_lib.k8s.types import Container, Manifest, PodSpec
from constructs_lib.mixins.mixin import PodMixin


class ContainerMixin(PodMixin):
    """A change to some containers of every pod."""

    container: str | None = None
    """One container, which may be an init container. By default all but the init containers."""

    def matches(self, manifest: Manifest) -> bool:
        template = pod_template(manifest)
        return bool(template and self.chosen(template["spec"]))

    def chosen(self, pod: PodSpec) -> list[Container]:
        if self.container is None:
            return pod.get("containers", [])
        return [each for each in containers(pod) if each["name"] == self.container]
