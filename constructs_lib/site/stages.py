"""The stages in order: spec, render, mixins, seal, check. The constructs call the same functions."""

from collections.abc import Iterable

import msgspec

from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.isolation import isolate
from constructs_lib.k8s.objects import copied, manifest, mark
from constructs_lib.k8s.seal import seal
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.driver import Group, apply, no_match
from constructs_lib.openstack.cloud import PRIVATE_SERVICES, Cloud
from constructs_lib.site import plugins
from constructs_lib.site.file import SiteSpec
from constructs_lib.spec.errors import Problem, SpecError, collected
from constructs_lib.spec.struct import Spec

NAMESPACES = "0-namespaces"
"""The chart that holds the Namespaces. Its name sorts first, so that kubectl applies its file first."""
OBJECTS = "objects"
"""The chart that holds a site's own objects."""


def render(name: str, spec: Spec, cloud: Cloud) -> Rendered:
    """A chart's objects by component. No two share a part, so a mixin can edit each in place."""
    # Unlike `copied`, this keeps one copy of each string, and overrides repeat nearly all of theirs.
    rendered: Rendered = msgspec.to_builtins(plugins.render_function(name)(spec, cloud))
    if cloud.network_policies:
        isolate(rendered, PRIVATE_SERVICES, cloud.network_policies.node_networks)
    return rendered


def implied(cloud: Cloud) -> dict[str, Spec]:
    """The charts that a cloud's settings need, whether or not they are listed."""
    return {name: plugins.spec_type(name)() for name in ["ceph-clients"] if cloud.ceph.is_managed}


def render_site(site: SiteSpec) -> dict[str, Rendered]:
    charts = {}
    problems: list[Problem] = []
    for name, spec in (implied(site.cloud) | site.charts).items():
        with collected(problems), site.located("charts", name):
            charts[name] = render(name, spec, site.cloud)
    if problems:
        raise SpecError(problems)
    return charts


def namespaces(cloud: Cloud, manifests: Iterable[Manifest], known: Iterable[Manifest]) -> list[Manifest]:
    """The Namespaces that these objects are in, but for Kubernetes' own and those among `known`."""
    used = {each["metadata"].get("namespace", "default") for each in manifests} - {"default"}
    used -= {each["metadata"]["name"] for each in known if each["kind"] == "Namespace"}
    wanted = [name for name in sorted(used) if cloud.create_namespaces and not name.startswith("kube-")]
    return [mark(manifest("v1", "Namespace", name, "", {}), cloud.namespace) for name in wanted]


def build(site: SiteSpec) -> dict[str, list[Manifest]]:
    """The finished objects of each chart, not yet checked."""
    groups = {NAMESPACES: Group()}
    for name, rendered in render_site(site).items():
        groups[name] = Group()
        for component, manifests in rendered.items():
            for each in manifests:
                groups[name].keep(each, name, component)
    ours = [item.manifest for group in groups.values() for item in group.items]
    groups[OBJECTS] = Group()
    for group, manifests in (
        (NAMESPACES, namespaces(site.cloud, ours, site.objects)),
        (OBJECTS, copied(site.objects)),
    ):
        for each in manifests:
            groups[group].keep(each)
    for index, mixin in enumerate(site.mixins):
        items = [item for group in groups.values() for item in group.items]
        with site.located("mixins", index):
            if not apply(mixin, items):
                raise no_match(mixin, items)
    return {
        name: seal([item.manifest for item in group.items]) for name, group in groups.items() if group.items
    }


def check(manifests: list[Manifest]) -> list[str]:
    """Raise what will not work, and return the warnings."""
    from constructs_lib.checks import run

    findings = run(manifests)
    if errors := [Problem((), str(each)) for each in findings if each.severity == "error"]:
        raise SpecError(errors)
    return [str(each) for each in findings]
