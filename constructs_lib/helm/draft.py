"""The site while it is put together. Each setting remembers the keys that it came from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from constructs_lib.helm.values import Key
from constructs_lib.site import stages
from constructs_lib.site.file import SiteSpec, read_site
from constructs_lib.spec.errors import Problem, SpecError

Target = tuple[str, ...]
Secrets = dict[str, dict[str, str]]

_VITAL = re.compile(
    r"cloud\.(?!edge|domain|queue\.options).*|charts\.[^.]+(\.(database|queue|keystone|trusts|domain_user|"
    r"release_name|image|host|backend|encryption_key|(backends|stores)\b(?!.*\.options\.)).*)?"
)
"""Without one of these a service would run on other data, so the import fails rather than leave it out."""


class Item(str):
    """The key of an entry in a list."""


@dataclass(frozen=True)
class Hidden:
    """A value for a Secret. With a mapping, the site gets the name of a Secret that has those keys."""

    value: str | Mapping[str, str] = field(repr=False)


class Setting(NamedTuple):
    value: Any
    origins: Sequence[Key]

    @property
    def changed(self) -> bool:
        return any(each.changed for each in self.origins)


class Draft:
    def __init__(self, namespace: str) -> None:
        self.namespace = namespace
        self.tree: dict[str, Any] = {"cloud": {}, "charts": {}, "mixins": {}}
        self.notes: list[Problem] = []
        self.options: list[tuple[str, str, Target]] = []
        """The chart, component and place of each option that goes if the chart has that value anyway."""

    def get(self, target: Target) -> Any:
        node: Any = self.tree
        for step in target:
            node = node.get(step) if isinstance(node, dict) else None
        return node.value if isinstance(node, Setting) else node

    def put(self, target: Target, value: Any, *origins: Key) -> bool:
        """Of two values for one setting, a user's beats a default, and then the first stays."""
        node = self._parent(target)
        old, new = node.get(target[-1]), Setting(value, origins)
        if isinstance(old, Setting) and old.value != value and (old.changed or not new.changed):
            if new.changed:
                self._reject(new, f"another key has given {'.'.join(target)} another value")
            elif old.changed and origins:
                self.notes.append(origins[0].problem(f"gives way to {'.'.join(target)}, from another key"))
            return False
        if not (isinstance(old, Setting) and old.changed):
            node[target[-1]] = new
        return True

    def _parent(self, target: Target) -> dict[str, Any]:
        node = self.tree
        for step in target[:-1]:
            if not isinstance(node.get(step), dict):
                node[step] = {}
            node = node[step]
        return node

    def remove(self, target: Target) -> None:
        self.get(target[:-1]).pop(target[-1])
        if len(target) > 3 and self.get(target[:-1]) == {} and "conf" in target[-3:-1]:
            self.remove(target[:-1])

    @contextmanager
    def without_node_groups(self) -> Iterator[None]:
        """For a while, without the agents' overrides and the OSDs' groups."""
        taken: dict[Target, Any] = {}
        for name, chart in self.tree["charts"].items():
            for key, part in list(chart.items()):
                if key == "groups":
                    taken["charts", name, key] = chart.pop(key)
                elif isinstance(part, dict) and "overrides" in part:
                    taken["charts", name, key, "overrides"] = part.pop("overrides")
        yield
        for target, groups in taken.items():
            self._parent(target)[target[-1]] = groups

    def settle(self) -> tuple[SiteSpec, Secrets]:
        """The site, without whatever keeps it from synthesizing. That is reported instead."""
        while True:
            secrets: Secrets = {}
            try:
                site = read_site(_document(self.tree, (), secrets))
                stages.check([each for chart in stages.build(site).values() for each in chart])
            except SpecError as error:
                faults = [(self._find(each), each) for each in error.problems]
                for target, problem in faults:
                    self._drop(target, problem)
            else:
                return site, secrets

    def _find(self, problem: Problem) -> Target:
        node: Any = self.tree
        target: Target = ()
        for step in problem.path:
            if not isinstance(node, dict):
                break
            name = list(node)[step] if isinstance(step, int) else step
            if name not in node:
                break
            node, target = node[name], (*target, name)
        return target

    def _drop(self, target: Target, problem: Problem) -> None:
        parent = self.get(target[:-1])
        if target and target[-1] not in (parent or ()):
            return
        settings = _settings(parent[target[-1]]) if len(target) > 1 else []
        # A value in the wrong place may be a password.
        reason = str(problem._replace(message=re.sub(r", got .*", "", problem.message, flags=re.DOTALL)))
        if len(target) < 2 or _VITAL.fullmatch(".".join(target)):
            origins = [key for each in settings for key in each.origins]
            origins.sort(key=lambda key: not key.changed)
            raise origins[0].error(reason) if origins else SpecError([Problem((), reason)])
        for each in settings:
            self._reject(each, reason)
        self.remove(target)

    def _reject(self, setting: Setting, reason: str) -> None:
        for key in setting.origins:
            key.refuse(reason)


def _settings(node: Any) -> list[Setting]:
    return [node] if isinstance(node, Setting) else [s for each in node.values() for s in _settings(each)]


def _document(node: Any, target: Target, secrets: Secrets) -> Any:
    if isinstance(node, Setting):
        return _document(node.value, target, secrets) if isinstance(node.value, Hidden) else node.value
    if isinstance(node, Hidden):
        owner, *rest = target[1:] if target[0] == "charts" else target
        key = re.sub(r"[^-.a-zA-Z0-9_]", "_", ".".join(rest))[-250:].lstrip(".")
        if isinstance(node.value, str):
            secrets.setdefault(f"{owner}-imported", {})[key] = str(node.value)
            return {"secret": f"{owner}-imported", "key": key}
        name = f"{owner}-imported-{rest[-2]}"
        secrets[name] = {each: str(text) for each, text in node.value.items()}
        return name
    parts = {str(key): _document(each, (*target, key), secrets) for key, each in node.items()}
    is_list = target == ("mixins",) or (not node and target[-1] in ("overrides", "domains", "groups"))
    return list(parts.values()) if is_list or isinstance(next(iter(node), ""), Item) else parts
