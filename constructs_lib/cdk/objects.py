"""`ApiObject`s that keep their manifest in Python, so that a mixin makes no call to Node."""

from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import cdk8s
import jsii
from constructs import Construct

from constructs_lib.k8s.objects import copied, replace_content
from constructs_lib.k8s.pods import pod_template
from constructs_lib.k8s.seal import seal
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.driver import Group, Item
from constructs_lib.model.shapes import well_formed

_props = cache(cdk8s.ApiObjectProps)


class Holder:
    """The Python side of one cdk8s chart: its objects, and their sealed form until one of them changes."""

    def __init__(self) -> None:
        self.group = Group(self._add_beside)
        self._ids: Counter[str] = Counter()
        self.scopes: dict[Item, Construct] = {}
        self._sealed: dict[Item, Manifest] | None = None
        self.hand_over: Callable[[Manifest], object] | None = None
        """While the app is written: what `to_json` gives in the place of an object."""

    def add(self, scope: Construct, manifests: list[Manifest], chart: str = "", component: str = "") -> None:
        workloads = list(filter(pod_template, manifests)) if component else []
        for manifest in manifests:
            # `ApiObject.of(component)` finds this one. Of several, a patch for all would reach only one.
            is_default = len(workloads) == 1 and manifest is workloads[0]
            self._construct(scope, self.group.keep(manifest, chart, component), is_default=is_default)

    def changed(self) -> None:
        self._sealed = None

    def sealed(self) -> dict[Item, Manifest]:
        if self._sealed is None:
            items = self.group.items
            self._sealed = dict(zip(items, seal(copied([item.manifest for item in items])), strict=True))
        return self._sealed

    def _add_beside(self, item: Item, neighbour: Item) -> None:
        self._construct(self.scopes[neighbour], item)

    def _construct(self, scope: Construct, item: Item, *, is_default: bool = False) -> None:
        self.changed()
        self.scopes[item] = scope
        metadata = item.manifest["metadata"]
        id = f"{item.manifest['kind'].lower()}-{metadata['name']}"
        # Objects in different namespaces can share a kind and a name.
        self._ids[id] += 1
        unique = id if self._ids[id] == 1 else f"{id}#{self._ids[id]}"
        ManifestObject(scope, "Resource" if is_default else unique, self, item)


class ManifestObject(cdk8s.ApiObject):
    def __init__(self, scope: Construct, id: str, holder: Holder, item: Item) -> None:
        self.holder, self.item = holder, item
        # This is all that cdk8s's own `__init__` does, but for checking the same types again for each object.
        props = _props(api_version=item.manifest["apiVersion"], kind=item.manifest["kind"])
        jsii.create(type(self), self, [scope, id, props])

    @property
    def name(self) -> str:
        return self.item.manifest["metadata"]["name"]

    def to_json(self) -> Any:
        return (self.holder.hand_over or copied)(self.holder.sealed()[self.item])

    def add_json_patch(self, *ops: cdk8s.JsonPatch) -> None:
        """Patch at once. What a patch overwrites of a mixin comes back, unless that is all that it does."""
        item = self.item
        for op in ops:
            before = copied(item.manifest)
            try:
                replace_content(item.manifest, well_formed(cdk8s.JsonPatch.apply(before, op)))
            except RuntimeError as error:
                where = f"{before['kind']} {before['metadata']['name']}"
                raise RuntimeError(f"{where}: patch {ops.index(op) + 1} does not fit it: {error}") from None
            for mixin in [each for each in item.mixins if each.survives_patches]:
                patched = copied(item.manifest)
                if mixin.matches(patched):
                    item.edit(mixin)
                if item.manifest == before != patched:
                    replace_content(item.manifest, patched)
                    item.mixins.remove(mixin)
        self.holder.changed()

    @cached_property
    def _metadata(self) -> "_Metadata":
        return _Metadata(self)

    @property
    def metadata(self) -> cdk8s.ApiObjectMetadataDefinition:
        return self._metadata


class _Metadata(cdk8s.ApiObjectMetadataDefinition):
    """cdk8s's way to change metadata, writing through to the manifest."""

    def __init__(self, owner: ManifestObject) -> None:
        self._owner = owner
        super().__init__(api_object=owner, name=self._fields["name"], namespace=self._fields.get("namespace"))

    @property
    def _fields(self) -> Any:
        return self._owner.item.manifest["metadata"]

    def add(self, key: str, value: Any) -> None:
        self._fields[key] = value
        self._owner.holder.changed()

    def add_label(self, key: str, value: str) -> None:
        self.add("labels", self._fields.get("labels", {}) | {key: value})

    def add_annotation(self, key: str, value: str) -> None:
        self.add("annotations", self._fields.get("annotations", {}) | {key: value})

    def add_finalizers(self, *finalizers: str) -> None:
        self.add("finalizers", [*self._fields.get("finalizers", ()), *finalizers])

    def add_owner_reference(self, **reference: Any) -> None:
        spelled = cdk8s.ApiObjectMetadataDefinition(api_object=self._owner)
        spelled.add_owner_reference(**reference)
        self.add(
            "ownerReferences",
            [*self._fields.get("ownerReferences", ()), *spelled.to_json()["ownerReferences"]],
        )

    def get_label(self, key: str) -> str | None:
        label: str | None = self._fields.get("labels", {}).get(key)
        return label

    def to_json(self) -> Any:
        return copied(self._owner.holder.sealed()[self._owner.item]["metadata"])
