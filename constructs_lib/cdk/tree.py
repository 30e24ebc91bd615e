"""What this library remembers about an app: its objects, and the mixins applied so far."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import cdk8s
import jsii
from constructs import Construct, IConstruct, IMixin, IValidation

from constructs_lib.cdk.foreign import Foreign
from constructs_lib.cdk.objects import Holder, ManifestObject
from constructs_lib.cdk.quoting import misread, quote_files, quoted
from constructs_lib.k8s.objects import copied
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.driver import Item, apply, no_match
from constructs_lib.mixins.mixin import Mixin
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.site import stages
from constructs_lib.spec.errors import SpecError, refuse

T = TypeVar("T")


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
        self._clouds: dict[str, tuple[Cloud, str, bool]] = {}
        self.namespaces: cdk8s.Chart | None = None
        if isinstance(root, cdk8s.App):
            self._wrap(root)

    def _wrap(self, app: cdk8s.App) -> None:
        """cdk8s has no hook around its writer, which needs one for quotes, and to validate only once."""

        def writing(write: Callable[[], T]) -> T:
            self._put_namespaces_first(app)
            self.validate()
            self._writing = True
            try:
                return write()
            finally:
                self._writing = False

        def synth() -> None:
            writing(plain_synth)
            quote_files(Path(app.outdir).rglob(f"*{app.output_file_extension}"), misread(self._checked[0]))

        def with_(*mixins: IMixin) -> IConstruct:
            # cdk8s would call back from Node for every construct, only to be turned down.
            for each in mixins:
                try:
                    self.apply(each, app, app.node.find_all()) if isinstance(each, Mixin) else plain_with(
                        each
                    )
                except SpecError as error:
                    raise RuntimeError(str(error)) from None
            return app

        plain_synth, plain_yaml, plain_with = app.synth, app.synth_yaml, app.with_
        vars(app).update(
            with_=with_,
            synth=synth,
            synth_yaml=lambda: quoted(writing(plain_yaml), misread(self._checked[0])),
        )

    @staticmethod
    def of(construct: IConstruct) -> "Tree":
        root = construct.node.root
        if "_openstack_tree" not in vars(root):
            vars(root)["_openstack_tree"] = Tree(root)
        return cast(Tree, vars(root)["_openstack_tree"])

    def holder(self, chart: cdk8s.Chart) -> Holder:
        return self._holders.setdefault(chart.node.path, Holder())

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
            self.namespaces = self.namespaces or cdk8s.Chart(cast(Construct, self._root), stages.NAMESPACES)
            self.add(self.namespaces, self.holder(self.namespaces), namespaces)

    def join(self, cloud: Cloud, chart: str, *, is_given: bool) -> None:
        """A chart that was given no cloud must not share a namespace with one that is not the default."""
        first, name, was_given = self._clouds.setdefault(cloud.namespace, (cloud, chart, is_given))
        if is_given != was_given and first != cloud:
            given, forgotten = (chart, name) if is_given else (name, chart)
            raise refuse(f"`{given}` has a cloud, and `{forgotten}` in its namespace has none; pass `cloud=`")

    def _put_namespaces_first(self, app: cdk8s.App) -> None:
        """Once charts depend on each other, cdk8s numbers their files, in an order that may be any."""
        if self.namespaces and (charts := app.charts)[0] is not self.namespaces:
            nested = any(isinstance(each.node.scope, cdk8s.Chart) for each in charts)
            if nested or any(each.node.dependencies for each in charts):
                for each in charts:
                    if each is not self.namespaces:
                        each.add_dependency(self.namespaces)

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


def supports(mixin: Mixin, construct: IConstruct) -> bool:
    """`with_()` offers its scope and then all below it. A mixin takes the scope, and does all at once."""
    done: set[str] = vars(mixin).get("_done", set())
    if _reference(construct) in done:
        done.remove(_reference(construct))
        return False
    return True


def apply_to(mixin: Mixin, scope: IConstruct) -> None:
    constructs = scope.node.find_all()
    Tree.of(scope).apply(mixin, scope, constructs)
    vars(mixin)["_done"] = set(map(_reference, constructs[1:]))


def _reference(construct: IConstruct) -> str:
    """One construct can have several Python proxies, and asking for its path would cost two calls to Node."""
    return cast(str, construct.__jsii_ref__.ref)  # type: ignore[attr-defined]


def manifests_of(scope: IConstruct) -> list[Manifest]:
    """A copy of every object under an app, a chart or a component, as synthesis would write it."""
    return copied(Tree.of(scope).finished(scope))
