"""A Service with no pod behind it refuses every connection, and holds up whoever waits for it."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.k8s.labels import spelled
from constructs_lib.k8s.types import Labels
from constructs_lib.model.objects import Model


def _nearest(model: Model, namespace: str, selector: Labels) -> str:
    for key in reversed(selector) if len(selector) > 1 else ():
        for workload in model.pods_labelled(namespace, {k: v for k, v in selector.items() if k != key}):
            has = f"{key}={workload.labels[key]}" if key in workload.labels else f"no label {key}"
            return f"; the nearest is {workload.ref}, whose pods have {has}"
    return ""


@rule(
    "empty-service", "Make the Service and its pods agree. If an operator makes the pods, silence this rule."
)
def check(model: Model) -> Iterator[Fault]:
    for ref, workload in model.workloads.items():
        if any(wait.kind == "Service" and not wait.name for wait in workload.waits):
            yield Fault(ref, "waits for a Service with an empty name, which can never have an endpoint")
    for ref, service in model.of_kind("Service"):
        spec = service.get("spec", {})
        selector = spec.get("selector")
        if not selector or spec.get("type") == "ExternalName":
            continue
        workloads = model.pods_labelled(ref.namespace, selector)
        if not workloads:
            near = _nearest(model, ref.namespace, selector)
            yield Fault(ref, f"selects {spelled(selector.items())}, which matches no pod{near}")
            continue
        names = {
            port.get("name")
            for each in workloads
            for one in each.all_containers
            for port in one.get("ports", ())
        }
        for port in spec.get("ports", ()):
            if isinstance(target := port.get("targetPort"), str) and target not in names:
                yield Fault(ref, f"sends to the port named `{target}`, which none of its pods has")
