"""What a pod requests in all."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from constructs_lib.k8s.resources import amount
from constructs_lib.k8s.types import Container, PodSpec


def thousandths(quantity: str | float) -> int:
    return round(amount(quantity) * 1000)


def _amounts(quantities: Mapping[str, str | float]) -> Counter[str]:
    return Counter({name: thousandths(each) for name, each in quantities.items()})


def _asked(container: Container) -> Counter[str]:
    resources = container.get("resources", {})
    return _amounts(resources.get("limits", {}) | resources.get("requests", {}))


def requests(pod: PodSpec) -> Counter[str]:
    """The most that the pod needs at one time, in thousandths. Sidecars run on beside what follows them."""
    running: Counter[str] = Counter()
    peak: Counter[str] = Counter()
    for container in pod.get("initContainers", ()):
        if container.get("restartPolicy") == "Always":
            running += _asked(container)
        else:
            peak |= running + _asked(container)
    fields: Mapping[str, Any] = pod
    return (peak | sum(map(_asked, pod["containers"]), running)) + _amounts(fields.get("overhead", {}))
