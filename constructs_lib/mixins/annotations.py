from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from constructs_lib.k8s.names import LabelKey
from constructs_lib.k8s.objects import SYNC_OPTIONS
from constructs_lib.k8s.pods import all_metadata
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.mixin import Mixin, Siblings


class Annotations(Mixin):
    """Adds annotations to objects and their pod templates, in the place of those of the same key.

    Argo CD's sync options are joined instead, since they hold the mark against pruning.
    """

    annotations: Annotated[Mapping[LabelKey, str], Meta(min_length=1)]

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        for metadata in all_metadata(manifest):
            before = metadata.get("annotations", {})
            after = metadata["annotations"] = before | dict(self.annotations)
            if SYNC_OPTIONS in before:
                after[SYNC_OPTIONS] = ",".join(
                    dict.fromkeys(f"{before[SYNC_OPTIONS]},{after[SYNC_OPTIONS]}".split(","))
                )
