from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from constructs_lib.k8s.components import NodeLabels
from constructs_lib.k8s.labels import selects
from constructs_lib.k8s.names import PREFIX
from constructs_lib.k8s.pods import all_metadata, pod_template
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.mixin import Mixin, Siblings
from constructs_lib.spec.errors import Problem, refuse


class Labels(Mixin):
    """Adds labels to objects and their pod templates. It never changes a selector, or a label in one."""

    labels: Annotated[NodeLabels, Meta(min_length=1)]

    def problems(self) -> Iterator[Problem]:
        for key in self.labels:
            if key.startswith(PREFIX):
                yield Problem(("labels", key), "waits and pruning depend on this library's own labels")

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        for metadata in all_metadata(manifest):
            metadata["labels"] = metadata.get("labels", {}) | dict(self.labels)
        template = pod_template(manifest)
        if template and not selects(manifest["spec"].get("selector", {}), template["metadata"]["labels"]):
            raise refuse("would change a label in its selector; choose another key", "labels")
