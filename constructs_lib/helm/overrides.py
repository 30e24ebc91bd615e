"""Settings of an agent for some hosts, or for the nodes with a label."""

from collections.abc import Callable, Iterator

from constructs_lib.helm.components import rows
from constructs_lib.helm.draft import Item, Target
from constructs_lib.helm.options import conf_file
from constructs_lib.helm.release import Release
from constructs_lib.helm.table import CHARTS
from constructs_lib.helm.values import Key, canonical


def overrides(release: Release, key: str, own: Callable[[Target, Key], None] | None = None) -> None:
    """`own` takes from an override's `conf` what is more than an option."""
    if key not in release.running:
        return
    files = f"{CHARTS[release.name].files} {rows(release.name)[key].files}".replace("CHART", release.name)
    for place, conf in _groups(release, key):
        if own:
            own(place, conf)
        for file in files.split():
            conf_file(release, conf.at(file), (*place, "conf"), None)


def _groups(release: Release, key: str) -> Iterator[tuple[Target, Key]]:
    """Adds each group of nodes, and yields its place in the site, and its `conf` in the values."""
    by_content: dict[str, Target] = {}
    table = find_overrides(release, key, "conf.overrides")
    for entry in table.at("hosts").items():
        host, conf = entry.at("name").take(), entry.at("conf")
        content = repr(canonical(conf.value))
        if content in by_content:
            release.draft.get(release.target((*by_content[content], "hosts"))).append(host)
            # It shares the fate of the first host's, which is reported there.
            conf.mark("carried")
            continue
        place = by_content[content] = (key, "overrides", Item(f"host-{host}"))
        release.put((*place, "name"), host, entry)
        release.put((*place, "hosts"), [host], entry)
        yield place, conf
    labelled = [
        (entry, entry.at("label.key").take(), value, entry.at("conf"))
        for entry in table.at("labels").items()
        for value in entry.at("label.values").words()
    ] + [
        (entry, *entry.name.partition("::")[::2], entry.at("values.conf"))
        # Helm walks a mapping in the order of its keys, and the last that matches wins.
        for entry in sorted(
            find_overrides(release, key, "overrides").at("labels").children(), key=lambda each: each.name
        )
    ]
    for entry, label, value, conf in labelled:
        name = f"{label.rpartition('/')[2]}-{value}"[-63:].strip("-_.")
        place = (key, "overrides", Item(f"label-{label}-{value}"))
        release.put((*place, "name"), name, entry)
        release.put((*place, "labels"), {label: value}, entry)
        yield place, conf


def find_overrides(release: Release, key: str, table: str) -> Key:
    entries = release.at(table)
    names = [
        f"{release.name.partition('-')[0]}_{each}" for each in (key, *rows(release.name)[key].aliases.split())
    ]
    found = (each for each in entries.children() if each.name.replace("-", "_") in names)
    return next(found, entries.child(names[0]))
