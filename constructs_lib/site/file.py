"""Reading a site file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Required, TypedDict

from constructs_lib.k8s.names import LabelKey, LabelValue
from constructs_lib.k8s.objects import CLUSTER_SCOPED, mark
from constructs_lib.k8s.types import Manifest
from constructs_lib.mixins.mixin import Mixin
from constructs_lib.model.shapes import well_formed
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.site import plugins
from constructs_lib.spec import source
from constructs_lib.spec.errors import Problem, SpecError, collected, not_among, refuse, within
from constructs_lib.spec.reader import Unread, read
from constructs_lib.spec.struct import Spec


class SiteFile(TypedDict, total=False):
    cloud: Cloud
    charts: Mapping[str, Unread]
    mixins: list[Mapping[str, Unread]]
    objects: list[Mapping[str, Unread]]


class _Metadata(TypedDict, total=False):
    name: Required[str]
    namespace: str
    labels: Mapping[LabelKey, LabelValue]
    annotations: Mapping[LabelKey, str]
    finalizers: list[str]


class _Head(TypedDict, total=False):
    """The fields of an object that are text, however they look."""

    apiVersion: Required[str]
    kind: Required[str]
    metadata: Required[_Metadata]
    data: Mapping[str, str]
    stringData: Mapping[str, str]


class SiteSpec(NamedTuple):
    cloud: Cloud
    charts: dict[str, Spec]
    mixins: list[Mixin]
    objects: list[Manifest]
    file: str = ""
    document: object = None

    @contextmanager
    def located(self, *path: str | int) -> Iterator[None]:
        """Give the problems raised inside their full path, file and line."""
        with _located(self.file, self.document), within(*path):
            yield


def load_site(file: Path) -> SiteSpec:
    documents = source.load(file)
    if len(documents) != 1:
        raise SpecError(
            [Problem((), f"a site is one YAML document, but this file has {len(documents)}", str(file))]
        )
    return read_site(documents[0], str(file))


def read_site(document: object, file: str = "") -> SiteSpec:
    """A site from a loaded document, or from plain data."""
    problems: list[Problem] = []
    site = SiteSpec(Cloud(), {}, [], [], file, document)
    with collected(problems):
        site = site._replace(cloud=read(SiteFile, document).get("cloud", site.cloud))
    for name, value in _part(document, "charts", dict).items():
        with collected(problems, "charts", name):
            if name not in plugins.chart_names():
                raise refuse(not_among(name, plugins.chart_names(), "chart"))
            site.charts[name] = read(plugins.spec_type(name), value).relative_to(Path(file).parent)
    for index, value in enumerate(_part(document, "mixins", list)):
        with collected(problems, "mixins", index):
            site.mixins.extend([_mixin(value)] if isinstance(value, dict) else [])
    for index, value in enumerate(_part(document, "objects", list)):
        with collected(problems, "objects", index):
            site.objects.extend([_object(value, site.cloud)] if isinstance(value, dict | None) else [])
    if not (problems or site.charts or site.objects):
        problems.append(Problem((), "the site names no chart; add one under `charts`"))
    if problems:
        with site.located():
            raise SpecError(problems)
    return site


def _part(document: Any, key: str, kind: type) -> Any:
    """A part of the document, or an empty one where it has the wrong shape, which is already reported."""
    value = document.get(key) if isinstance(document, dict) else None
    return value if isinstance(value, kind) else kind()


def _mixin(value: dict[str, Any]) -> Mixin:
    names = plugins.mixin_names()
    if "type" not in value:
        raise refuse(f"`type` is missing. Allowed: {', '.join(names)}")
    if value["type"] not in names:
        raise refuse(not_among(str(value["type"]), names, "mixin"), "type")
    return read(plugins.mixin_type(value["type"]), value)


def _object(value: dict[str, Any] | None, cloud: Cloud) -> Manifest:
    whole = read(dict[str, Any], value)
    if "items" in whole and str(whole.get("kind")).endswith("List"):
        raise refuse("is a list of objects; give each an entry of its own")
    own = ("data", "stringData") if whole.get("kind") in ("ConfigMap", "Secret") else ()
    head = read(
        _Head,
        {key: item for key, item in (value or {}).items() if key in ("apiVersion", "kind", "metadata", *own)},
    )
    if head["kind"] == "Secret" and (head.get("data") or head.get("stringData")):
        raise refuse(
            "a Secret's values cannot be written into a site; create it in the cluster, or by an operator"
        )
    if head["kind"] not in CLUSTER_SCOPED:
        head["metadata"].setdefault("namespace", cloud.namespace)
    return mark(well_formed(whole | head), cloud.namespace)


@contextmanager
def _located(file: str, document: object) -> Iterator[None]:
    try:
        yield
    except SpecError as error:
        if not file:
            raise
        lines = [(source.line_of(document, each.path), each) for each in error.problems]
        lines.sort(key=lambda each: each[0])
        raise SpecError(each._replace(place=each.place or f"{file}:{line}") for line, each in lines) from None
