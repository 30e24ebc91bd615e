"""oslo.config ignores an option that it does not know, so a typo changes nothing and says nothing."""

from collections.abc import Iterator
from functools import cache

from constructs_lib.checks.rule import Fault, in_each, rule
from constructs_lib.model.objects import Model
from constructs_lib.openstack import catalogue
from constructs_lib.spec.errors import closest


def _homes(service: str, name: str) -> list[str]:
    sections = ((each, catalogue.section_of(service, each)) for each in catalogue.sections(service))
    return [each for each, section in sections if section and name in section.options]


@cache
def complaint(service: str, section: str, name: str) -> str:
    """Why the service would not read an option that the catalogue lacks, or nothing if a driver may."""
    known = catalogue.section_of(service, section)
    if known is None:
        meant = closest(section.lower(), map(str.lower, catalogue.sections(service)), catalogue.TYPO)
        meant = "DEFAULT" if meant == "default" else meant
        if meant and catalogue.lookup(service, meant, name):
            return f"{service} has no section [{section}]; did you mean [{meant}]?"
    # Any driver may add options to a section that a user names, and to the defaults of cinder's.
    if known is None or section == "backend_defaults":
        meant = catalogue.meant(service, catalogue.USER_NAMED, name)
        return f"{service} has no option [{section}] {name}; did you mean `{meant}`?" if meant else ""
    homes, meant = _homes(service, name), catalogue.meant(service, section, name, 0.75)
    hint = f"; [{homes[0]}] has one" if len(homes) == 1 else f"; did you mean `{meant}`?" if meant else ""
    return f"{service} has no option [{section}] {name}{hint}"


@rule("unknown-option", "Correct or remove it: the service ignores it, unless a plugin reads it.", "warning")
def check(model: Model) -> Iterator[Fault]:
    for (service, (section, name, _)), holders in model.settings.items():
        if not catalogue.lookup(service, section, name) and (message := complaint(service, section, name)):
            yield from in_each(holders, message)
