"""oslo.config options, policy and logging. Upstream's defaults are carried too, where ours differ."""

import re
from collections.abc import Iterator
from typing import Any

from constructs_lib.checks.invalid_option import expected
from constructs_lib.checks.unknown_option import complaint
from constructs_lib.helm.components import rows
from constructs_lib.helm.draft import Hidden, Target
from constructs_lib.helm.release import Release
from constructs_lib.helm.table import CHARTS, LAYOUT, ONLY_OURS, WIRING
from constructs_lib.helm.values import Key, canonical
from constructs_lib.openstack import catalogue
from constructs_lib.openstack.conf import is_literal_secret
from constructs_lib.spec.passwords import looks_secret
from constructs_lib.spec.scalars import BOOLEANS, lossless

_LAYOUT, _WIRING = re.compile(LAYOUT), re.compile(WIRING)


def options(release: Release) -> None:
    """All that no other step has taken."""
    shared = CHARTS[release.name].files.replace("CHART", release.name).split()
    for file in shared:
        conf_file(release, release.at(f"conf.{file}"), ("conf",))
    for key, row in rows(release.name).items():
        for file in row.files.split() if key in release.running else ():
            conf_file(release, release.at(f"conf.{file}"), (key, "conf"), key)
    for name in ONLY_OURS.get(release.name, "").split():
        default(release, name, None)
    if shared:
        for rule in release.at("conf.policy").children():
            if isinstance(rule.value, str):
                release.put(("policy", rule.name), str(rule.take()), rule)
        _logging(release)


def default(release: Release, name: str, value: Any, *origins: Key) -> None:
    """Set `section.option`, unless the user has."""
    section, option = name.split(".")
    if option not in (release.draft.get(release.target(("conf", section))) or ()):
        release.put(("conf", section, option), value, *origins)
        release.draft.options.append((release.name, "", release.target(("conf", section, option))))


def conf_file(release: Release, file: Key, under: Target, component: str | None = "") -> None:
    """With a `component` of None, options stay even if the chart has the same."""
    for section in file.children():
        for key in _with_defaults(section):
            if found := option(
                release, key, "DEFAULT" if section.name.lower() == "default" else section.name
            ):
                target = (*under, *found[:2])
                if release.put(target, found[2], key) and component is not None and found[1] != "driver":
                    release.draft.options.append((release.name, component, release.target(target)))


def _with_defaults(section: Key) -> Iterator[Key]:
    """An option that upstream has by default and the user's release lacks must not come from our chart."""
    names = [each for each in (section.default, section.value) if isinstance(each, dict)]
    return map(section.child, dict.fromkeys(name for each in names for name in each))


def option(release: Release, key: Key, section: str) -> tuple[str, str, Any] | None:
    """The section, name and value that an option has here, or None if it is left out."""
    service, name = release.name, key.name
    if key.path in key.values.verdicts:
        return None
    dotted, wired = f"{section}.{name}", not key.changed or not key.is_set
    if _LAYOUT.fullmatch(dotted) or (wired and _WIRING.fullmatch(dotted)):
        key.skip("the chart sets up its pods' files, ports and clients itself")
        return None
    known = catalogue.lookup(service, section, name)
    if not known and (reason := complaint(service, section, name)):
        key.mark("not supported" if key.changed else "not needed", reason)
        return None
    if (listed := catalogue.section_of(service, section)) and name not in listed.options:
        new_section, name = listed.renamed.get(name, ("", name))
        section = new_section or section
    if not key.is_set and not (key.value == "" and key.changed and not _derived(name)):
        key.mark("carried")
        return (section, name, None) if canonical(key.default) is not None and not _derived(name) else None
    texts = lines(key)
    if not texts:
        key.mark("not supported", "expected text, a list, or `type: multistring` with `values`")
        return None
    key.mark("carried")
    if any(_is_secret(service, section, name, each) for each in texts):
        if len(texts) > 1:
            key.refuse("a Secret gives an option one value; put these into a file of `files`")
            return None
        return section, name, Hidden(texts[0].replace("$$", "$"))
    if known and (wanted := next(filter(None, (expected(known, t) for t in texts if "$" not in t)), "")):
        key.refuse(f"the service needs {wanted}")
        return None
    if len(texts) > 1:
        return section, name, texts if known and known.kind == "multi" else {"multi": texts}
    if "$" in texts[0]:
        return section, name, {"raw": texts[0]}
    is_flag = known and known.kind == "boolean" and texts[0].lower() in BOOLEANS
    return section, name, BOOLEANS[texts[0].lower()] if is_flag else lossless(texts[0])


def _derived(name: str) -> bool:
    """Upstream fills these in when they are empty."""
    return bool(re.search("connection|url|endpoint|password|username|memcache|driver", name))


def lines(key: Key) -> list[str]:
    """The values that oslo.config reads from upstream's file. Empty for a shape that Helm cannot write."""
    form = key.at("type").value
    listed = key.at("values").value if form in ("multistring", "csv") else key.value
    texts = listed if isinstance(listed, list) else [listed]
    if not all(isinstance(each, str) for each in texts):
        return []
    texts = texts if form == "multistring" else [",".join(texts)]
    return [re.sub(r"^([\"'])(.*)\1$", r"\2", each.strip()) for each in texts]


def _is_secret(service: str, section: str, name: str, text: str) -> bool:
    if is_literal_secret(service, section, name, text) or re.search(
        r"PRIVATE KEY|password\W+\w|\bpass=", text
    ):
        return True
    is_path = text.startswith("/") and re.search("file|path|dir", name)
    harmless = not text or text.lower() in BOOLEANS or is_path
    return not harmless and not catalogue.lookup(service, section, name) and looks_secret(name, text)


def _logging(release: Release) -> None:
    given = release.at("conf.logging")
    # With a logging file, `debug` does nothing. Without one it would start to.
    if not (given.changed or release.draft.get(release.target("conf.DEFAULT.debug"))):
        return
    release.put("logging.format", "text")
    for name in given.at("loggers.keys").words():
        logger = given.child(f"logger_{name}")
        qualified = logger.at("qualname").take()
        own = ("libraries",) if name == "root" else ("level",) if qualified == release.name else None
        release.put(("logging", *(own or ("loggers", qualified))), logger.at("level").take().upper(), logger)
        if set(logger.at("handlers").words()) - {"stdout", "stderr", "null"}:
            logger.at("handlers").refuse("logs go to standard output")
    formatter = given.child(f"formatter_{given.at('handler_stdout.formatter').take()}").at("class")
    if formatter.take().endswith("JSONFormatter"):
        release.put("logging.format", "json", formatter)
    elif formatter.changed:
        formatter.refuse("logs are oslo.log's text or JSON")
