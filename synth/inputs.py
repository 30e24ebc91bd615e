"""The arguments by which `check`, `diff` and `graph` are given manifests."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from constructs_lib.k8s.types import Manifest
from constructs_lib.spec.errors import Problem, SpecError
from constructs_lib.testing.sources import read

PATH_HELP = "a site, a file of manifests, a folder of them, or - for standard input"


def add_namespace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-n", "--namespace", help="of objects that name none (default: that of their service accounts)"
    )


def objects_in(paths: Sequence[Path], namespace: str | None) -> list[Manifest]:
    """Finding none is an error: an empty pipe from a command that failed must not pass a check."""
    if manifests := read(paths, namespace):
        return manifests
    raise SpecError([Problem((), "holds no Kubernetes object", ", ".join(map(str, paths)))])
