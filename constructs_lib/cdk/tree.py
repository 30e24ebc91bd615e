"""What this library remembers about an app: its objects, and the mixins applied so far."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, cast

import cdk8s
import jsii
import msgspec
from constructs import Construct, IConstruct, IValidation

from constructs_lib.cdk import with_, writer
from constructs_lib.cdk.clouds import Clouds
from constructs_lib.cdk.foreign import Foreign
from constructs_lib.cdk.objects import Holder, ManifestObject
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.driver import Item, apply, no_match
from constructs_lib.mixins.mixin import Mixin
from constructs_lib.site import stages
from constructs_lib.spec.errors import SpecError


class _Applied(NamedTuple):
    mixin: Mixin
    scope: str
    named: bool

    def reaches(self, path: str) -> bool:
        return not self.scope or f"{path}/".startswith(f"{self.scope}/")


@jsii.implements(IValidation)
class Tree:
    """cdk8s calls `validate` before it writes anything, and again for each chart."""

    def __init__(self, root: IConstruct) -> None:
        self._root = root
        self._holders: dict[str, Holder] = {}
        self._foreign: dict[str, Foreign] = {}
        self._applied: list[_Applied] = []
        self._checked: tuple[list[Manifest], list[str]] = [], []
        self._warned: set[str] = set()
        root.node.add_validation(self)
        self._writing = False
        self._own: list[tuple[cdk8s.Chart, Holder]] = []
        self.namespaces: cdk8s.Chart | None = None
        self.clouds = Clouds()
        self.links: list[cdk8s.Chart] = []
        if isinstance(root, cdk8s.App):
            with_.wrap(root, self.apply)
            writer.wrap(root, self._checked_once)

    @contextmanager
    def _checked_once(self) -> Iterator[writer.Checked]:
        self._put_namespaces_first()
        self.validate()
        self._writing = True
        try:
            yield writer.Checked(self._checked[0], self._own, self.links)
        finally:
            self._writing = False

    @staticmethod
    def of(construct: IConstruct) -> "Tree":
        root = construct.node.root
        if "_openstack_tree" not in vars(root):
            vars(root)["_openstack_tree"] = Tree(root)
        return cast(Tree, vars(root)["_openstack_tree"])

    def holder(self, chart: cdk8s.Chart) -> Holder:
        return self._holders.setdefault(chart.node.path, Holder())

    def own(self, chart: cdk8s.Chart) -> Holder:
        """The holder of a new chart of this library."""
        self._own.append((chart, self.holder(chart)))
        return self._own[-1][1]

    def add(
        self,
        scope: Construct,
        holder: Holder,
        manifests: list[Manifest],
        chart: str = "",
        component: str = "",
    ) -> None:
        """Add objects, with the mixins that their scope already has."""
        before = len(holder.group.items)
        holder.add(scope, manifests, chart, component)
        if self._applied:
            self._catch_up(holder.group.items[before:], scope.node.path)

    def add_namespaces(self, namespaces: list[Manifest]) -> None:
        if namespaces:
            if not self.namespaces:
                self.namespaces = cdk8s.Chart(cast(Construct, self._root), stages.NAMESPACES)
                self.own(self.namespaces)
            self.add(self.namespaces, self.holder(self.namespaces), namespaces)

    def _put_namespaces_first(self) -> None:
        """Once charts depend on each other, cdk8s numbers their files, in an order that may be any."""
        if self.namespaces and (charts := cast(cdk8s.App, self._root).charts)[0] is not self.namespaces:
            nested = any(isinstance(each.node.scope, cdk8s.Chart) for each in charts)
            if nested or any(each.node.dependencies for each in charts):
                for each in charts:
                    if each is not self.namespaces:
                        each.node.add_dependency(self.namespaces)

    def kept(self) -> list[Manifest]:
        return [item.manifest for holder in self._holders.values() for item in holder.group.items]

    def has_chart(self, name: str, cloud: str) -> bool:
        """Whether the app has this chart of the cloud in that namespace."""
        items = (item for holder in self._holders.values() for item in holder.group.items)
        return any(
            each.chart == name and each.manifest["metadata"].get("namespace") == cloud for each in items
        )

    def apply(self, mixin: Mixin, scope: IConstruct, constructs: list[IConstruct]) -> None:
        items = [self._item(each) for each in constructs if isinstance(each, cdk8s.ApiObject)]
        inside = any(isinstance(each, cdk8s.Chart) for each in scope.node.scopes[:-1])
        named = inside and not isinstance(scope, cdk8s.Chart | cdk8s.Include)
        try:
            if not apply(mixin, items, named=named):
                raise no_match(mixin, items)
        finally:
            for holder in self._holders.values():
                holder.changed()
        self._applied.append(_Applied(mixin, scope.node.path, named))

    def validate(self) -> list[str]:
        try:
            self.clouds.check()
            if not self._writing and (manifests := self.finished(self._root)) != self._checked[0]:
                self._checked = manifests, self._check(manifests)
        except SpecError as error:
            self._checked = [], [str(error)]
        return self._checked[1]

    def finished(self, scope: IConstruct) -> list[Manifest]:
        """Every object under `scope`, with all its mixins."""
        objects = [each for each in scope.node.find_all() if isinstance(each, cdk8s.ApiObject)]
        foreign = [each for each in objects if not isinstance(each, ManifestObject)]
        for each in foreign:
            self._item(each, settle=True)
        if foreign:
            objects = [each for each in scope.node.find_all() if isinstance(each, cdk8s.ApiObject)]
        return [
            each.holder.sealed()[each.item]
            if isinstance(each, ManifestObject)
            else self._foreign[each.node.path].item.manifest
            for each in objects
        ]

    def _check(self, manifests: list[Manifest]) -> list[str]:
        try:
            warnings = stages.check(manifests)
        except SpecError as error:
            return [str(each) for each in error.problems]
        for warning in warnings:
            if warning not in self._warned:
                print(f"warning: {warning}", file=sys.stderr)
        self._warned.update(warnings)
        return []

    def _item(self, target: cdk8s.ApiObject, *, settle: bool = False) -> Item:
        if isinstance(target, ManifestObject):
            return target.item
        path = target.node.path
        if path not in self._foreign:
            self._foreign[path] = Foreign(target, self.holder(target.chart))
            self._catch_up([self._foreign[path].item], path)
        elif not settle:
            self._foreign[path].refresh()
        if settle:
            self._foreign[path].settle()
        return self._foreign[path].item

    def _catch_up(self, items: list[Item], path: str) -> None:
        for earlier in self._applied:
            if earlier.reaches(path):
                apply(earlier.mixin, items, named=earlier.named)


def apply_to(mixin: Mixin, scope: IConstruct) -> None:
    with_.take(mixin, scope, Tree.of(scope).apply)


def manifests_of(scope: IConstruct) -> list[Manifest]:
    """A copy of every object under an app, a chart or a component, as synthesis would write it."""
    return cast(list[Manifest], msgspec.to_builtins(Tree.of(scope).finished(scope)))
