"""Keeping a workload's pods apart."""

from constructs_lib.k8s.labels import selects
from constructs_lib.k8s.objects import copied
from constructs_lib.k8s.types import Json, Labels, Manifest

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def own_pods(workload: Manifest) -> Json:
    """The part of a scheduling rule that selects the workload's pods.

    For a Deployment these are the pods of one revision. Otherwise a rolling update could place no new pod
    while every domain holds an old one, and would leave the new ones unevenly spread.
    """
    revision = {"matchLabelKeys": ["pod-template-hash"]} if workload["kind"] == "Deployment" else {}
    return {"labelSelector": copied(workload["spec"]["selector"]), **revision}


def keep_apart(workload: Manifest, topology_key: str, *, required: bool, weight: int = 100) -> None:
    """Set the workload's anti-affinity against itself for one topology key."""
    template = workload["spec"]["template"]
    labels = template.get("metadata", {}).get("labels", {})
    rules = template["spec"].setdefault("affinity", {}).setdefault("podAntiAffinity", {})
    set_term(
        rules, labels, {"topologyKey": topology_key, **own_pods(workload)}, required=required, weight=weight
    )


def set_term(rules: Json, labels: Labels, term: Json, *, required: bool, weight: int) -> None:
    """Put a term against the pods with `labels` into their `podAntiAffinity`, in the place of its like."""
    topology_key, own_selector = term["topologyKey"], term["labelSelector"]

    def replaced(entry: Json) -> bool:
        term = entry.get("podAffinityTerm", entry)
        selector = term.get("labelSelector")
        if term["topologyKey"] != topology_key or not selector or not selects(selector, labels):
            return False
        # A term that reaches other workloads too says more than ours, and stays.
        named = {*selector.get("matchLabels", ()), *(e["key"] for e in selector.get("matchExpressions", ()))}
        own = own_selector.get("matchLabels", {}).keys()
        return selector == own_selector or own <= named or "component" in named

    wanted = {REQUIRED: term} if required else {PREFERRED: {"weight": weight, "podAffinityTerm": term}}
    for field in (REQUIRED, PREFERRED):
        entries = [each for each in rules.get(field, ()) if each == wanted.get(field) or not replaced(each)]
        if field in wanted and wanted[field] not in entries:
            entries.append(wanted[field])
        if entries:
            rules[field] = entries
        else:
            rules.pop(field, None)
