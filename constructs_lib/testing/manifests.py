"""A set of manifests to ask questions of."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from constructs_lib import checks
from constructs_lib.k8s.names import plain_name
from constructs_lib.k8s.types import Json, Manifest
from constructs_lib.model.by_name import NotFound, not_found
from constructs_lib.model.objects import Model
from constructs_lib.model.outside import Prerequisite, prerequisites
from constructs_lib.model.placement import Nodes
from constructs_lib.model.ref import Ref
from constructs_lib.model.shapes import readable
from constructs_lib.model.waits import Wait
from constructs_lib.model.workload import Workload
from constructs_lib.testing.matching import mismatches
from constructs_lib.testing.sources import in_namespace, is_site, of_site, read

if TYPE_CHECKING:
    from constructs import Construct

    Source = str | PathLike[str] | Construct | Json | Sequence[Manifest | Json]


class Manifests:
    """A query that finds nothing raises `NotFound` with the nearest match, so no test passes by default."""

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        self._manifests = manifests
        self._model = Model(manifests)

    @classmethod
    def of(cls, *sources: "Source", namespace: str | None = None) -> "Manifests":
        """From cdk8s apps or charts, sites (a path or a dict), files or folders of YAML, or lists of objects.

        `namespace` is for the objects that name none.
        """
        return cls([manifest for source in sources for manifest in _load(source, namespace)])

    def __iter__(self) -> Iterator[Manifest]:
        return iter(self._manifests)

    def __len__(self) -> int:
        return len(self._manifests)

    def __contains__(self, name: str) -> bool:
        return name in self._model.named

    def workload(self, name: str, *, kind: str | None = None, namespace: str | None = None) -> Workload:
        """The Deployment, DaemonSet, StatefulSet, Job, CronJob or Pod of this name. A Job needs no hash."""
        workloads = self._model.workloads
        ref = self._one(
            lambda ref: ref in workloads and kind in (None, ref.kind), kind or "workload", name, namespace
        )
        return workloads[ref]

    def workloads(
        self, *, kind: str | None = None, chart: str | None = None, component: str | None = None
    ) -> list[Workload]:
        """All workloads, or those of a kind, chart or component."""
        found = list(self._model.workloads.values())
        for field, wanted in (("kind", kind), ("chart", chart), ("component", component)):
            values = sorted({getattr(each, field) for each in found})
            if wanted is not None and wanted not in values:
                raise not_found(field, wanted, values)
            found = [each for each in found if wanted in (None, getattr(each, field))]
        if not found:
            raise NotFound("these manifests hold no workload")
        return found

    def object(self, kind: str, name: str, *, namespace: str | None = None) -> Manifest:
        return self._model.objects[self._one_of_kind(kind, name, namespace)]

    def objects(self, kind: str) -> list[Manifest]:
        return list(self._of_kind(kind).values())

    def behind(self, service: str, *, namespace: str | None = None) -> list[Workload]:
        """The workloads whose pods a Service selects."""
        return self._model.providers(Wait(*self._one_of_kind("Service", service, namespace)))

    def assert_has(self, kind: str, pattern: Json) -> None:
        """Some object of this kind has these fields. A list may have more items, and None means unset."""
        __tracebackhide__ = True
        wanted = pattern.get("metadata", {}).get("name")
        tries = {ref: list(mismatches(each, pattern)) for ref, each in self._of_kind(kind).items()}
        if all(tries.values()):
            best = min(tries, key=lambda ref: (ref.name != wanted, len(tries[ref])))
            raise AssertionError(
                "\n  ".join((f"no {kind} matches. The nearest is {best}:", *map(str, tries[best])))
            )

    def findings(self, nodes: Iterable[Manifest | Json] | None = None) -> list[checks.Finding]:
        """What `oscdk check` reports."""
        return checks.findings(self._model if nodes is None else Model(self._manifests, Nodes(nodes)))

    def prerequisites(self) -> list[Prerequisite]:
        """What the cluster must already have."""
        return prerequisites(self._model)

    def _of_kind(self, kind: str) -> dict[Ref, Manifest]:
        found = {ref: each for ref, each in self._model.objects.items() if _is_a(ref, kind)}
        if not found:
            raise not_found("kind", kind, sorted({each["kind"] for each in self._manifests}))
        return found

    def _one_of_kind(self, kind: str, name: str, namespace: str | None) -> Ref:
        try:
            return self._one(lambda ref: _is_a(ref, kind), kind, name, namespace)
        except NotFound:
            self._of_kind(kind)  # It is the kind that may be misspelt.
            raise

    def _one(self, fits: Callable[[Ref], bool], what: str, name: str, namespace: str | None) -> Ref:
        named = list(filter(fits, self._model.named.get(name, ())))
        found = [ref for ref in named if namespace in (None, ref.namespace)]
        if len(found) == 1:
            return found[0]
        if found:
            raise NotFound(f"`{name}` may be {' or '.join(map(str, found))}; give its kind or namespace")
        if named:
            raise NotFound(f"no {what} `{name}` is in `{namespace}`, but there is {named[0]}")
        names = {plain_name(each) for ref, each in self._model.objects.items() if fits(ref)}
        raise not_found(what, name, sorted(names))


def _is_a(ref: Ref, kind: str) -> bool:
    """A custom kind may be given with or without its group."""
    return kind in (ref.kind, ref.kind.partition(".")[0])


def _load(source: "Source", namespace: str | None) -> list[Manifest]:
    if isinstance(source, str | PathLike):
        return read([Path(source)], namespace)
    if is_site(source):
        return of_site(source)
    if isinstance(source, Iterable):
        return in_namespace(readable([source] if isinstance(source, dict) else source), namespace)
    from constructs_lib.cdk.tree import manifests_of

    return in_namespace(readable(manifests_of(source)), namespace)
