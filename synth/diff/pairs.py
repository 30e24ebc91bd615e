"""The old and new version of each object that differs."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, cast

from constructs_lib.helm.steps import left_in_place
from constructs_lib.k8s.names import plain_name
from constructs_lib.k8s.types import Json, Manifest
from constructs_lib.model.objects import Model
from constructs_lib.model.ref import Ref
from constructs_lib.model.workload import Workload
from synth.diff.files import file_changes

_OWN_METADATA = ("name", "namespace", "labels", "annotations", "finalizers")
# It holds a copy of the whole object, a Secret's data included.
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


class Entry(NamedTuple):
    """What a section of the report says about one object."""

    ref: Ref
    lines: list[str]


class Pair(NamedTuple):
    ref: Ref
    """With a Job's name free of its hash."""
    old: Json
    """Empty if it is added."""
    new: Json
    """Empty if it is removed."""
    was: Workload | None
    now: Workload | None


class Comparison:
    def __init__(self, old: Model, new: Model) -> None:
        self.old, self.new = old, new

    @cached_property
    def pairs(self) -> list[Pair]:
        before, after = _by_plain_name(self.old), _by_plain_name(self.new)
        pairs = []
        for ref in {**after, **before}:
            old = _applied(self.old.objects[before[ref]]) if ref in before else {}
            new = _applied(self.new.objects[after[ref]]) if ref in after else {}
            if old != new:
                was = self.old.workloads.get(before[ref]) if old else None
                pairs.append(Pair(ref, old, new, was, self.new.workloads.get(after[ref]) if new else None))
        return pairs

    @cached_property
    def left(self) -> set[Ref]:
        """Objects that only the old side has, and that stay all the same."""
        return left_in_place(self.old.objects, self.new.objects)

    def changed(self) -> Iterator[Pair]:
        return (pair for pair in self.pairs if pair.old and pair.new)

    @cached_property
    def config(self) -> dict[Ref, dict[str, list[str]]]:
        """The changes in each ConfigMap and Secret, by key."""
        found = {}
        for ref, *_ in self.changed():
            if ref.kind in ("ConfigMap", "Secret"):
                old, new = self.old.files(ref), self.new.files(ref)
                found[ref] = {
                    key: file_changes(key, old.get(key), new.get(key), ref.kind == "Secret")
                    for key in {**old, **new}
                    if old.get(key) != new.get(key)
                }
        return found


def _by_plain_name(model: Model) -> dict[Ref, Ref]:
    refs: dict[Ref, Ref] = {}
    for ref, manifest in model.objects.items():
        plain = ref._replace(name=plain_name(manifest))
        refs[ref if plain in refs else plain] = ref
    return refs


def _applied(manifest: Manifest) -> Json:
    """Without what the server adds, so that `kubectl get -o yaml` can be one side."""
    metadata: Json = {
        key: value for key, value in manifest["metadata"].items() if key in _OWN_METADATA and value
    }
    if _LAST_APPLIED in metadata.get("annotations", ()):
        metadata["annotations"] = {k: v for k, v in metadata["annotations"].items() if k != _LAST_APPLIED}
    return {key: value for key, value in cast(Json, manifest).items() if key != "status"} | {
        "metadata": metadata
    }


def at(whole: object, path: str) -> object:
    """The value at a dotted path, or None."""
    value = whole
    for step in path.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value
