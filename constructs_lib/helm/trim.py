"""Keeping the site short: what every chart says is said once, and what it has anyway is not said."""

from typing import Any

from msgspec.structs import replace

from constructs_lib.helm.components import fields
from constructs_lib.helm.draft import Draft, Setting, Target
from constructs_lib.helm.values import canonical
from constructs_lib.model import config
from constructs_lib.site import stages
from constructs_lib.site.file import SiteSpec


def share_queue_options(draft: Draft, charts: list[str]) -> None:
    """Those that every user of the queue has become the cloud's."""
    sections = [draft.get(("charts", chart, "conf", "oslo_messaging_rabbit")) or {} for chart in charts]
    for name, first in list(sections[0].items()) if sections else ():
        if isinstance(first.value, int) and all(name in s and s[name].value == first.value for s in sections):
            draft.put(("cloud", "queue", "options", name), first.value, *first.origins)


def trim(draft: Draft) -> None:
    """Take out the options, images and names that the site would have anyway."""
    held: dict[Target, Setting] = {}
    for _, _, target in draft.options:
        if target not in held:
            held[target] = draft.get(target[:-1])[target[-1]]
            draft.remove(target)
    # What some nodes have is no default of the chart's, and there may be thousands to render.
    with draft.without_node_groups():
        site, _ = draft.settle()
    _put_back(draft, site, held)
    for target, value in _implied(site).items():
        if draft.get(target) == value:
            draft.remove(target)


def _put_back(draft: Draft, site: SiteSpec, held: dict[Target, Setting]) -> None:
    """Of the options that `site` was made without, those that would change something in it."""
    ours: dict[tuple[str, str, str, str], list[Any]] = {}
    for chart, spec in site.charts.items():
        for component, manifests in stages.render(chart, spec, site.cloud).items():
            texts = [item for each in manifests for item in each.get("data", {}).items()]
            for section, values in config.parsed(t for t in texts if config.service_reading(t[0])).items():
                for name, value in values.items():
                    for scope in ("", component):
                        ours.setdefault((chart, scope, section.lower(), name), []).append(canonical(value))
    for chart, component, target in draft.options:
        value = held[target].value
        text = value if isinstance(value, str | list | None) else str(value)
        section = target[-3] if target[2] in ("backends", "stores") else target[-2]
        have = ours.get((chart, component, section.lower(), target[-1]), [])
        shadows = component and ("charts", chart, "conf", *target[-2:]) in held
        same = all(each == canonical(text) for each in have) if have else value is None
        if shadows or not same:
            draft.put(target, value, *held[target].origins)


def _implied(site: SiteSpec) -> dict[Target, str]:
    cloud = site.cloud
    unset = replace(cloud, images=replace(cloud.images, client=None, entrypoint=None))
    defaults = unset.chart("", image="").defaults
    ours: dict[Target, str] = {
        ("cloud", "images", "client"): defaults.python_image,
        ("cloud", "images", "entrypoint"): defaults.wait_image,
        ("cloud", "queue", "port"): str(replace(cloud.queue, port=None).amqp_port),
    }
    for name in site.charts:
        if "release" in fields(name):
            ours["charts", name, "image"] = cloud.image(name)
        ours |= {("charts", name, part, "user"): name for part in ("database", "queue", "keystone")}
        # The readers of notifications have another by default.
        ours["charts", name, "queue", "vhost"] = "notifications" if name in ("aodh", "ceilometer") else name
    return ours
