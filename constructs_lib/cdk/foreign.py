"""Mixins on other libraries' objects, such as those of cdk8s-plus and `cdk8s.Helm`."""

from typing import Any

import cdk8s
import jsonpatch
import jsonpointer

from constructs_lib.cdk.objects import Holder
from constructs_lib.mixins.driver import Item
from constructs_lib.spec.errors import refuse


class Foreign:
    """Mixins edit a copy at once, so that mistakes show at their line, and patch the object at synthesis.

    cdk8s-plus builds its manifests late. An earlier patch would overwrite what the user adds in between.
    """

    def __init__(self, target: cdk8s.ApiObject, holder: Holder) -> None:
        self.target = target
        self.item = Item(holder.group, target.to_json())
        self._patched = 0
        holder.scopes[self.item] = target.chart

    def refresh(self) -> Any:
        """Edit the object as it is now. Returns it as it was."""
        item, current = self.item, self.target.to_json()
        item.manifest = self.target.to_json()
        for mixin in item.mixins[self._patched :]:
            item.edit(mixin)
        return current

    def settle(self) -> None:
        current = self.refresh()
        if self._patched == len(self.item.mixins):
            return
        self._patched = len(self.item.mixins)
        self._patch(current, wrap=False)
        # Generated classes hold a quantity or an int-or-string as `{value: ...}`, and drop one that is bare.
        if (result := self.target.to_json()) != self.item.manifest:
            self._patch(result, wrap=True)
            if lost := jsonpatch.make_patch(self.target.to_json(), self.item.manifest).patch:
                raise refuse(f"{self.target.node.path} is of a class that cannot hold {lost[0]['path']}")

    def _patch(self, current: Any, *, wrap: bool) -> None:
        for path, value in _differences(current, self.item.manifest, ""):
            if value is None:
                self.target.add_json_patch(cdk8s.JsonPatch.remove(path))
            elif wrap:
                self.target.add_json_patch(cdk8s.JsonPatch.add(path, _wrapped(value)))
            else:
                if jsonpointer.resolve_pointer(current, path, None) is None and not path.endswith("/-"):
                    # What the user adds here after a synthesis must fail the next, and not vanish.
                    self.target.add_json_patch(cdk8s.JsonPatch.test(path, None))
                operation = (
                    cdk8s.JsonPatch.replace if path.rpartition("/")[2].isdigit() else cdk8s.JsonPatch.add
                )
                self.target.add_json_patch(operation(path, value))


def _differences(old: Any, new: Any, path: str) -> list[tuple[str, Any]]:
    """The values to set, None for one to remove. It moves nothing, since the stored form may differ."""
    if isinstance(old, dict) and isinstance(new, dict):
        keys = {**old, **new}
        return [
            d for k in keys for d in _differences(old.get(k), new.get(k), f"{path}/{jsonpointer.escape(k)}")
        ]
    if isinstance(old, list) and isinstance(new, list) and len(new) >= len(old):
        changed = [d for at, item in enumerate(old) for d in _differences(item, new[at], f"{path}/{at}")]
        return changed + [(f"{path}/-", item) for item in new[len(old) :]]
    return [] if old == new else [(path, new)]


def _wrapped(value: Any) -> Any:
    return (
        {key: _wrapped(item) for key, item in value.items()} if isinstance(value, dict) else {"value": value}
    )
