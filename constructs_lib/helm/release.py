"""One Helm release on its way into the draft."""

from typing import Any

from constructs_lib.helm.draft import Draft, Hidden, Setting, Target
from constructs_lib.helm.values import Key, Values, canonical
from constructs_lib.spec.errors import FieldPath


class Release:
    def __init__(self, draft: Draft, values: Values) -> None:
        self.draft, self.values, self.root, self.name = draft, values, values.root, values.chart
        self.running: set[str] = set()
        """The components that it has."""
        self.mixins: list[Setting] = []
        self.assumed: dict[FieldPath, Key] = {}
        """Passwords that are upstream's default, perhaps because the real one was passed with `--set`."""

    def at(self, dotted: str) -> Key:
        return self.root.at(dotted.replace("CHART", self.name))

    def target(self, where: str | Target) -> Target:
        """A place in its chart, or in the `cloud`."""
        steps = tuple(where.split(".")) if isinstance(where, str) else where
        return steps if steps[0] == "cloud" else ("charts", self.name, *steps)

    def put(self, where: str | Target, value: Any, *origins: Key) -> bool:
        return self.draft.put(self.target(where), value, *origins)

    def carry(self, where: str | Target, key: Key, *, always: bool = True) -> None:
        """A scalar as it is. Unless `always`, only one that the user changed."""
        if (always or key.changed) and (text := key.take()):
            self.put(where, text, key)

    def hide(self, where: str | Target, key: Key) -> None:
        if not key.take():
            raise key.error("is empty, but the cloud cannot be taken over without it")
        if not key.changed and not self.values.complete:
            self.assumed[key.path] = key
        self.put(where, Hidden(key.take()), key)

    def mixin(self, key: Key, component: str, kind: str, /, **fields: Any) -> None:
        key.mark("carried")
        if canonical(key.value) is not None:
            only = {"chart": self.name} | ({"component": component} if component else {})
            self.mixins.append(Setting({"type": kind, **fields, "only": only}, [key]))

    def note(self, key: Key, message: str) -> None:
        self.draft.notes.append(key.problem(message))
