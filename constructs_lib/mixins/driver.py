"""Applying a mixin to objects: `only`, siblings, and the error when nothing matches."""

from collections.abc import Callable, Iterable, Sequence

from constructs_lib.k8s.names import COMPONENT, INSTANCE, plain_name
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.mixin import Mixin, in_place
from constructs_lib.spec.errors import SpecError, nearest, not_among, refuse


class Group:
    """The objects of one chart whose manifests are kept in Python."""

    def __init__(self, added: Callable[["Item", "Item"], None] | None = None) -> None:
        """`added` is told of each sibling, and of the object beside which it belongs."""
        self.items: list[Item] = []
        self.added = added
        self._by_name: dict[tuple[str, str | None, str], Item] = {}

    def keep(self, manifest: Manifest, chart: str = "", component: str = "") -> "Item":
        item = Item(self, manifest, chart, component)
        self.items.append(item)
        self._by_name[
            manifest["kind"], manifest["metadata"].get("namespace"), manifest["metadata"]["name"]
        ] = item
        return item

    def find(self, kind: str, namespace: str | None, name: str) -> "Item | None":
        return self._by_name.get((kind, namespace, name)) or self._by_name.get((kind, None, name))


class Item:
    """A manifest with its origin. It is the `Siblings` of the mixin that edits it."""

    def __init__(self, group: Group, manifest: Manifest, chart: str = "", component: str = "") -> None:
        self.group, self.manifest, self.chart, self.component = group, manifest, chart, component
        self.mixins: list[Mixin] = []

    def identity(self, field: str) -> str:
        """What `only` compares. Other people's objects go by their labels."""
        if field in ("kind", "name"):
            return self.manifest["kind"] if field == "kind" else plain_name(self.manifest)
        if self.chart:
            return self.chart if field == "chart" else self.component
        return (self.manifest["metadata"].get("labels") or {}).get(
            INSTANCE if field == "chart" else COMPONENT, ""
        )

    def find(self, kind: str, name: str) -> Manifest | None:
        found = self.group.find(kind, self.manifest["metadata"].get("namespace"), name)
        return found.manifest if found else None

    def add(self, manifest: Manifest) -> Manifest:
        sibling = self.group.keep(manifest, self.chart, self.component)
        if self.group.added:
            self.group.added(sibling, self)
        return manifest

    def edit(self, mixin: Mixin) -> None:
        try:
            in_place(mixin.edit, self.manifest, self)
        except SpecError as error:
            where = f"{self.identity('kind')} {self.identity('name')}"
            raise SpecError(
                each._replace(message=f"{where}: {each.message}") for each in error.problems
            ) from None


def apply(mixin: Mixin, items: Iterable[Item], *, named: bool = False) -> bool:
    """Edit those that match, and say whether any did. `named` means that the user picked these objects."""
    skipped = () if named or mixin.only.keys() - {"chart"} else mixin.only_if_named
    matched = False
    for item in list(items):
        chosen = all(item.identity(field) == value for field, value in mixin.only.items())
        if chosen and item.manifest["kind"] not in skipped and mixin.matches(item.manifest):
            matched = True
            if mixin.repeatable or not any(repr(each) == repr(mixin) for each in item.mixins):
                item.edit(mixin)
                item.mixins.append(mixin)
    return matched


def no_match(mixin: Mixin, items: Sequence[Item]) -> SpecError:
    """Why a mixin matched nothing."""
    for field, value in mixin.only.items():
        known = {item.identity(field) for item in items} - {""}
        if value not in known:
            return refuse(
                f"{type(mixin).__name__} matches nothing: {not_among(str(value), known, field)}",
                "only",
                field,
            )
    if name := mixin.only.get("name"):
        suitable = {item.identity("name") for item in items if mixin.matches(item.manifest)}
        if name not in suitable and (hint := nearest(name, suitable)):
            return refuse(f"{type(mixin).__name__} suits no object named `{name}`{hint}", "only", "name")
    kinds = sorted({item.manifest["kind"] for item in items})
    among = (
        f"among objects of the kinds {', '.join(kinds)}"
        if kinds
        else "since there is no object here: the app is still empty, or the component is off"
    )
    return refuse(f"{mixin!r} matches nothing {among}")
