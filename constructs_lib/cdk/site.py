"""A site file as a construct."""

import os
from pathlib import Path
from typing import Self

from constructs import Construct

from constructs_lib.cdk import with_
from constructs_lib.cdk.chart import RenderedChart
from constructs_lib.cdk.tree import Tree
from constructs_lib.k8s.objects import copied
from constructs_lib.site import stages
from constructs_lib.site.file import SiteSpec, load_site


class Site(Construct):
    """The charts of a site, with its mixins applied."""

    def __init__(self, scope: Construct, id: str, site: SiteSpec) -> None:
        rendered = stages.render_site(site)
        ours = [each for chart in rendered.values() for group in chart.values() for each in group]
        tree = Tree.of(scope)
        namespaces = stages.namespaces(site.cloud, ours, [*tree.kept(), *site.objects])
        for name, objects in rendered.items():
            tree.clouds.join(f"{id}/{name}", name, objects, site.cloud)
        tree.add_namespaces(namespaces)
        super().__init__(scope, id)
        with_.wrap(self, tree.apply)
        self.cloud = site.cloud
        """For further charts of the same cloud."""
        self.charts: dict[str, RenderedChart] = {}
        """By name. The site's own objects are in `objects`."""
        for name, objects in rendered.items():
            self.charts[name] = RenderedChart(self, name, name, objects, site.cloud, site.objects)
        if site.objects:
            own = {"": copied(site.objects)}
            self.charts[stages.OBJECTS] = RenderedChart(self, stages.OBJECTS, "", own, site.cloud)
        own_namespaces = (
            tree.namespaces.node.children[-len(namespaces) :] if tree.namespaces and namespaces else []
        )
        for index, mixin in enumerate(site.mixins):
            with site.located("mixins", index):
                tree.apply(mixin, self, [*own_namespaces, *self.node.find_all()])

    @classmethod
    def from_file(cls, scope: Construct, id: str, path: str | os.PathLike[str]) -> Self:
        return cls(scope, id, load_site(Path(path)))
