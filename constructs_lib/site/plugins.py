"""Charts and mixins by name. Each is imported when it is first used, which keeps start-up short."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from constructs_lib.k8s.chart import Rendered
from constructs_lib.mixins.mixin import Mixin
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.spec.struct import Spec

_PACKAGE = Path(__file__).parents[1]
_NOT_MIXINS = {"__init__", "containers", "driver", "mixin"}


@cache
def chart_names() -> list[str]:
    return sorted(path.parent.name.replace("_", "-") for path in _PACKAGE.glob("charts/*/render.py"))


def mixin_names() -> list[str]:
    paths = _PACKAGE.glob("mixins/*.py")
    return sorted(path.stem.replace("_", "-") for path in paths if path.stem not in _NOT_MIXINS)


def class_name(name: str) -> str:
    return name.title().replace("-", "")


def spec_type(chart: str) -> type[Spec]:
    found: type[Spec] = _load(f"charts.{chart}.spec", f"{class_name(chart)}Spec")
    return found


def render_function(chart: str) -> Callable[[Spec, Cloud], Rendered]:
    found: Callable[[Spec, Cloud], Rendered] = _load(f"charts.{chart}.render", "render")
    return found


def mixin_type(name: str) -> type[Mixin]:
    found: type[Mixin] = _load(f"mixins.{name}", class_name(name))
    return found


def _load(module: str, name: str) -> Any:
    return getattr(import_module(f"constructs_lib.{module.replace('-', '_')}"), name)
