"""A deprecated option works today, and is ignored in silence after some later upgrade."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, in_each, rule
from constructs_lib.model.objects import Model
from constructs_lib.openstack import catalogue


@rule("deprecated-option", "Change it before the next upgrade, after which it may be ignored.", "warning")
def check(model: Model) -> Iterator[Fault]:
    for (service, (section, name, _)), holders in model.settings.items():
        known = catalogue.section_of(service, section)
        if known is None and service == "cinder":
            known = catalogue.section_of(service, "backend_defaults")
        if known is None:
            continue
        option = known.options.get(name)
        if name in known.renamed and (option is None or option.deprecated):
            new_section, new_name = known.renamed[name]
            successor = f"[{new_section or section}] {new_name}"
            yield from in_each(holders, f"[{section}] {name} is deprecated; use {successor}")
        elif option and option.deprecated:
            yield from in_each(holders, f"[{section}] {name} is deprecated, and {service} will remove it")
