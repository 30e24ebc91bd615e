from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from msgspec import Meta

from constructs_lib.k8s.objects import copied, replace_content
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.mixin import Mixin, Siblings
from constructs_lib.model.shapes import well_formed
from constructs_lib.spec.errors import Problem, SpecError, refuse


class Patch(Mixin):
    """Applies a JSON Patch to every object that `only` chooses, once. A path that is missing is an error."""

    repeatable: ClassVar[bool] = False

    operations: Annotated[list[Mapping[str, Any]], Meta(min_length=1)]
    """As in RFC 6902: `{op: add, path: /spec/paused, value: true}`."""

    def problems(self) -> Iterator[Problem]:
        for index, operation in enumerate(self.operations):
            if not str(operation.get("path")).startswith("/"):
                yield Problem(("operations", index), "needs a `path` that starts with `/`")

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        import jsonpatch

        patched = copied(manifest)
        for index, operation in enumerate(copied(self.operations)):
            try:
                jsonpatch.apply_patch(patched, [operation], in_place=True)
            except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException, TypeError) as error:
                # The library's message goes on to quote the whole object.
                reason = str(error).partition(" in {")[0][:200]
                raise refuse(
                    f"cannot {operation.get('op')} {operation['path']}: {reason}", "operations", index
                ) from None
        try:
            replace_content(manifest, well_formed(patched))
        except SpecError as error:
            raise SpecError(
                Problem(("operations",), f"after this patch, {each}") for each in error.problems
            ) from None
