"""Getting scripts into pods: one ConfigMap for a chart, of which each pod mounts only what it runs."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from constructs_lib.k8s.parts import Volume, volume
from constructs_lib.k8s.types import Json

FOLDER = "/opt/scripts"
ENVIRONMENT = {"PYTHONPATH": FOLDER}
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(
    r"^from (constructs_lib\.[\w.]*scripts)(?:\.(\w+) import| import ([\w, ]+))", re.MULTILINE
)


def _suffix(module: str) -> str:
    """A shell script is named like a module, followed by `.sh`."""
    return ".sh" if module.endswith(".sh") else ".py"


def _path(module: str) -> str:
    return module.removesuffix(".sh").replace(".", "/") + _suffix(module)


def _key(module: str) -> str:
    return module.removeprefix("constructs_lib.").removesuffix(".sh") + _suffix(module)


@cache
def _source(module: str) -> str:
    return (_ROOT / _path(module)).read_text(encoding="utf-8")


@cache
def with_imports(*modules: str) -> frozenset[str]:
    """Scripts, and every script that they import."""
    imported = [
        f"{package}.{name.strip()}"
        for module in modules
        for package, one, several in _IMPORT.findall(_source(module))
        for name in (one or several).split(",")
    ]
    return frozenset(modules).union(*map(with_imports, imported))


def sources(modules: Iterable[str]) -> dict[str, str]:
    """The data of the ConfigMap."""
    return {_key(module): _source(module) for module in sorted(modules)}


@cache
def mounted(config_map: str, modules: frozenset[str]) -> Volume:
    """The modules under their own import paths, which Python finds as namespace packages."""
    items = [{"key": _key(module), "path": _path(module)} for module in sorted(modules)]
    return volume(FOLDER, {"configMap": {"name": config_map, "items": items}}, read_only=True)


def executable(config_map: str, script: str, names: Iterable[str]) -> Json:
    """The source of a volume that holds a shell script under each of these names."""
    items = [{"key": _key(script), "path": name, "mode": 0o555} for name in names]
    return {"configMap": {"name": config_map, "items": items}}
