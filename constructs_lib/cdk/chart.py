"""A chart as a construct."""

from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar, get_type_hints

import cdk8s
from constructs import Construct, IConstruct

from constructs_lib.cdk import with_
from constructs_lib.cdk.objects import ManifestObject
from constructs_lib.cdk.tree import Tree
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.pods import pod_template
from constructs_lib.k8s.types import Manifest
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.site import plugins, stages
from constructs_lib.spec.errors import within
from constructs_lib.spec.reader import read
from constructs_lib.spec.struct import Spec

S = TypeVar("S", bound=Spec)


class Component(Construct):
    """The objects of one component: its workloads, and their config, Service and rights."""

    @property
    def api_objects(self) -> list[cdk8s.ApiObject]:
        return [each for each in self.node.children if isinstance(each, cdk8s.ApiObject)]

    @property
    def workloads(self) -> list[cdk8s.ApiObject]:
        """Those of its objects that run pods. An agent has one for each override."""
        ours = (each for each in self.api_objects if isinstance(each, ManifestObject))
        return [each for each in ours if pod_template(each.item.manifest)]

    if not TYPE_CHECKING:  # With it, mypy would let any assignment pass.

        def __setattr__(self, name: str, value: object) -> None:
            if not name.startswith("_"):
                raise AttributeError(f"a component is already rendered; set `{name}` in its chart's spec")
            super().__setattr__(name, value)


class RenderedChart(cdk8s.Chart):
    """A chart of objects that are already rendered."""

    def __init__(
        self,
        scope: Construct,
        id: str,
        name: str,
        rendered: Rendered,
        cloud: Cloud,
        known: list[Manifest] = [],
    ) -> None:
        """`known` are objects that the app is about to get from elsewhere."""
        tree = Tree.of(scope)
        manifests = [each for group in rendered.values() for each in group]
        tree.add_namespaces(stages.namespaces(cloud, manifests, [*tree.kept(), *known]) if name else [])
        namespaces = (each["metadata"].get("namespace") for each in manifests)
        super().__init__(scope, id, namespace=next(filter(None, namespaces), None))
        self.components: dict[str, Component] = {key: Component(self, key) for key in rendered if key}
        """By their keys in the spec."""
        holder = tree.own(self)
        for each in (self, *self.components.values()):
            with_.wrap(each, tree.apply)
        for key, group in rendered.items():
            tree.add(self.components.get(key, self), holder, group, name, key)

    @property
    def api_objects(self) -> list[cdk8s.ApiObject]:
        """All of them, those inside components too."""
        return [each for each in self.node.find_all() if isinstance(each, cdk8s.ApiObject)]

    def add_dependency(self, *dependencies: IConstruct) -> None:
        """Write this chart after those."""
        # cdk8s would make each object depend on each of theirs, and then walk every path: each chart in a
        # chain multiplies the time by its number of objects. An empty chart in between keeps the order.
        self._link.add_dependency(*dependencies)

    @cached_property
    def _link(self) -> cdk8s.Chart:
        Tree.of(self).links.append(link := cdk8s.Chart(self, "Dependencies"))
        self.node.add_dependency(link)
        return link


class SpecChart(RenderedChart, Generic[S]):
    """A chart of this library. A component that is turned off is there, with no objects."""

    chart_name: ClassVar[str]

    def __init__(
        self, scope: Construct, id: str, spec: S | None = None, *, cloud: Cloud | None = None
    ) -> None:
        is_given = cloud is not None
        with within("cloud"):
            cloud = read(Cloud, cloud)
        with within(self.chart_name):
            rendered = stages.render(self.chart_name, read(plugins.spec_type(self.chart_name), spec), cloud)
        Tree.of(scope).clouds.join(id, self.chart_name, rendered, cloud if is_given else None)
        declared = [key for key, hint in get_type_hints(type(self)).items() if hint is Component]
        super().__init__(
            scope, id, self.chart_name, rendered | {key: [] for key in declared if key not in rendered}, cloud
        )
        vars(self).update({key: self.components[key] for key in declared})
        for name, default in stages.implied(cloud).items():
            if not Tree.of(scope).has_chart(name, cloud.namespace):
                free = f"{id}-{name}" if scope.node.try_find_child(name) else name
                RenderedChart(scope, free, name, stages.render(name, default, cloud), cloud)


class ApiServiceChart(SpecChart[S]):
    """A service with a database and an entry in Keystone's catalog."""

    credentials: Component
    db_init: Component
    db_sync: Component
    ks_user: Component
    ks_endpoints: Component
    smoke_test: Component
