"""Manifests from a path: a site, a file of YAML or JSON, or a folder of those."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from constructs_lib.k8s.objects import CLUSTER_SCOPED
from constructs_lib.k8s.types import Manifest
from constructs_lib.model.objects import implied_namespace
from constructs_lib.model.placement import Nodes
from constructs_lib.model.shapes import readable
from constructs_lib.spec.errors import Problem, SpecError, collected
from constructs_lib.spec.scalars import resolved
from constructs_lib.spec.source import content, one_by_one

SUFFIXES = (".yaml", ".yml", ".json")


def read(paths: Iterable[Path], namespace: str | None = None) -> list[Manifest]:
    """`namespace` is for the objects that name none. `-` is standard input."""
    manifests: list[Manifest] = []
    problems: list[Problem] = []
    for path in paths:
        for file in _files(path):
            with collected(problems):
                manifests += in_namespace(_read_file(file), namespace)
    if problems:
        raise SpecError(problems)
    return manifests


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [Path("/dev/stdin") if str(path) == "-" else path]
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix in SUFFIXES and file.is_file() and file.stem not in ("kustomization", "cdk8s")
        if not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


def _read_file(file: Path) -> list[Manifest]:
    # kubectl lets a repeated key pass, and Helm's output has some. A site may have none.
    repeats: list[SpecError] = []
    documents = one_by_one(content(file), str(file), repeats)
    first = list(islice(documents, 2))
    if len(first) == 1 and is_site(first[0]):
        if repeats:
            raise repeats[0]
        return of_site(first[0], str(file))
    return readable(map(resolved, chain(first, documents)), str(file))


def is_site(document: object) -> bool:
    return isinstance(document, dict) and not {"apiVersion", "kind"} & document.keys()


def of_site(document: object, file: str = "") -> list[Manifest]:
    """Its objects, unchecked: a site with faults is what `oscdk check` is for."""
    from constructs_lib.site.file import read_site
    from constructs_lib.site.stages import build

    return [each for chart in build(read_site(document, file)).values() for each in chart]


def in_namespace(manifests: list[Manifest], namespace: str | None) -> list[Manifest]:
    """Fill in the namespaces of one file or app, in place: each may be the output of another release."""
    if namespace := namespace or implied_namespace(manifests):
        for manifest in manifests:
            if manifest["kind"] not in CLUSTER_SCOPED and not manifest["metadata"].get("namespace"):
                manifest["metadata"]["namespace"] = namespace
    return manifests


def read_nodes(file: Path) -> Nodes:
    nodes = [each for each in read([file]) if each["kind"] == "Node"]
    if not nodes:
        raise SpecError([Problem((), "holds no Node; write it with `kubectl get nodes -o yaml`", str(file))])
    return Nodes(nodes)
