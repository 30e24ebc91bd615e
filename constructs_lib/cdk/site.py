"""A site file as a construct."""

import os
from pathlib import Path
from typing import Self

from constructs import Construct

from constructs_lib.cdk.chart import RenderedChart
from constructs_lib.cdk.tree import Tree
from constructs_lib.k8s.objects import copied
from constructs_lib.site import stages
from constructs_lib.site.file import SiteSpec, load_site


class Site(Construct):
    """The charts of a site, with its mixins applied."""

    def __init__(self, scope: Construct, id: str, site: SiteSpec) -> None:
        rendered = stages.render_site(site)
        super().__init__(scope, id)
        ours = [each for chart in rendered.values() for group in chart.values() for each in group]
        tree = Tree.of(scope)
        self.charts: dict[str, RenderedChart] = {}
        """By name. The site's own objects are in `objects`."""
        namespaces = stages.namespaces(site.cloud, ours, [*tree.kept(), *site.objects])
        if namespaces:
            self.charts[stages.NAMESPACES] = RenderedChart(
                self, stages.NAMESPACES, "", {"": namespaces}, site.cloud
            )
        for name, objects in rendered.items():
            self.charts[name] = RenderedChart(self, name, name, objects, site.cloud, site.objects)
        if site.objects:
            own = {"": copied(site.objects)}
            self.charts[stages.OBJECTS] = RenderedChart(self, stages.OBJECTS, "", own, site.cloud)
        for index, mixin in enumerate(site.mixins):
            with site.located("mixins", index):
                tree.apply(mixin, self, self.node.find_all())

    @classmethod
    def from_file(cls, scope: Construct, id: str, path: str | os.PathLike[str]) -> Self:
        return cls(scope, id, load_site(Path(path)))
