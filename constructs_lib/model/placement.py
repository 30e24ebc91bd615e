"""Which nodes accept a pod, by the scheduler's filters that do not depend on other pods."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, cast

from constructs_lib.k8s.affinity import REQUIRED
from constructs_lib.k8s.labels import LabelIndex, Requirement, equal_to, expressions
from constructs_lib.k8s.names import HOSTNAME
from constructs_lib.k8s.types import Json, Labels, Manifest, PodSpec
from constructs_lib.model.requests import requests, thousandths

NODE_NAME = "metadata.name"
"""The one field that node affinity can match. It is held as a label of the node."""

_CONDITION = "node.kubernetes.io/"


class Taint(NamedTuple):
    key: str
    value: str
    effect: str

    def __str__(self) -> str:
        return f"{self.key}{'=' if self.value else ''}{self.value}:{self.effect}"


class Node(NamedTuple):
    name: str
    labels: Labels
    taints: list[Taint]
    """Those that keep pods off."""
    allocatable: dict[str, int]
    """In thousandths. Empty when the node has no status, and then any request fits."""

    @classmethod
    def of(cls, manifest: Manifest | Json) -> "Node":
        if isinstance(cast(object, manifest), str):
            raise TypeError(f"a node is a manifest, not a name; make one with `node({manifest!r}, labels)`")
        fields: Mapping[str, Any] = manifest
        metadata, spec = fields["metadata"], fields.get("spec", {})
        taints = [
            Taint(each["key"], each.get("value", ""), each["effect"])
            for each in spec.get("taints", ())
            if each["effect"] != "PreferNoSchedule"
        ]
        if spec.get("unschedulable"):
            taints.append(Taint(f"{_CONDITION}unschedulable", "", "NoSchedule"))
        allocatable = fields.get("status", {}).get("allocatable", {})
        return cls(
            metadata["name"],
            {**metadata.get("labels", {}), NODE_NAME: metadata["name"]},
            taints,
            {name: thousandths(amount) for name, amount in allocatable.items()},
        )


class Nodes:
    def __init__(self, manifests: Iterable[Manifest | Json]) -> None:
        self.all = [Node.of(each) for each in manifests]
        self.hosts = {node.labels.get(key, node.name) for node in self.all for key in (HOSTNAME, NODE_NAME)}
        self._index = LabelIndex((node.labels, node) for node in self.all)
        self._selected: dict[tuple[frozenset[Requirement], ...], list[Node]] = {}

    def selected_by(self, placement: "Placement") -> list[Node]:
        """The nodes whose labels suit, whatever their taints and size."""
        key = tuple(map(frozenset, placement.terms))
        if key not in self._selected:
            found = {node.name: node for term in placement.terms for node in self._index.matching(term)}
            self._selected[key] = list(found.values())
        return self._selected[key]

    def accepting(self, placement: "Placement") -> list[Node]:
        return [node for node in self.selected_by(placement) if not placement.obstacle(node)]

    def any_accepts(self, placement: "Placement") -> bool:
        return not all(map(placement.obstacle, self.selected_by(placement)))


class Placement:
    def __init__(self, pod: PodSpec, *, daemon: bool) -> None:
        self._pod = pod
        self._daemon = daemon

    @cached_property
    def terms(self) -> list[list[Requirement]]:
        """A node must meet every requirement of one of these."""
        fields: Mapping[str, Any] = self._pod
        always = equal_to(self._pod.get("nodeSelector"))
        if name := fields.get("nodeName"):
            always += equal_to({NODE_NAME: name})
        for spread in self._pod.get("topologySpreadConstraints", ()):
            if spread.get("whenUnsatisfiable") == "DoNotSchedule":
                always.append(Requirement(spread["topologyKey"], "Exists", frozenset()))
        required = self._pod.get("affinity", {}).get("nodeAffinity", {}).get(REQUIRED)
        if required is None:
            return [always]
        terms = (
            expressions(term.get("matchExpressions")) + expressions(term.get("matchFields"))
            for term in required.get("nodeSelectorTerms", ())
        )
        return [always + term for term in terms if term]  # An empty term matches no node.

    @cached_property
    def hosts(self) -> set[str] | None:
        """The only hosts that it can run on, or None if it is not tied to named hosts."""
        hosts: set[str] = set()
        for term in self.terms:
            named = [each.values for each in term if names_hosts(each)]
            if not named:
                return None
            hosts |= frozenset.intersection(*named)
        return hosts

    @cached_property
    def tolerations(self) -> list[Json]:
        """Its own, and those that admission and the DaemonSet controller add."""
        added = {"not-ready": "NoExecute", "unreachable": "NoExecute"}
        if self._daemon:
            conditions = ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"]
            conditions += ["network-unavailable"] if self._pod.get("hostNetwork") else []
            added |= dict.fromkeys(conditions, "NoSchedule")
        return self._pod.get("tolerations", []) + [
            {"key": _CONDITION + key, "operator": "Exists", "effect": effect} for key, effect in added.items()
        ]

    def tolerates(self, key: str, value: str | None = None, effect: str | None = None) -> bool:
        """A value or effect of None stands for any."""
        return any(
            each.get("key", "") in ("", key)
            and (effect is None or each.get("effect", "") in ("", effect))
            and (value is None or each.get("operator") == "Exists" or each.get("value", "") == value)
            for each in self.tolerations
        )

    def selects_as_much_as(self, other: "Placement") -> bool:
        """Whether it asks no more of a node's labels than the other does, named hosts aside."""
        own = [{each for each in term if not names_hosts(each)} for term in self.terms]
        tied = self.hosts is not None and other.hosts is None
        return not tied and all(any(term.issubset(theirs) for term in own) for theirs in other.terms)

    def tolerates_as_much_as(self, other: "Placement") -> bool:
        return all(
            self.tolerates(each.get("key", ""), each.get("value", ""), each.get("effect") or "NoSchedule")
            for each in other._pod.get("tolerations", ())
        )

    @cached_property
    def _requests(self) -> dict[str, int]:
        return requests(self._pod)

    def obstacle(self, node: Node) -> str:
        """What keeps the pod off a node whose labels suit it, or nothing."""
        for taint in node.taints:
            if not self.tolerates(*taint):
                return f"the taint {taint} is not tolerated"
        for name, amount in self._requests.items():
            if node.allocatable and amount > node.allocatable.get(name, 0):
                return f"there is less {name} than it requests"
        return ""

    def refusal(self, node: Node) -> str:
        """Why the node does not accept the pod, or nothing."""
        unmet = [[each for each in term if not each.holds(node.labels)] for term in self.terms]
        if not unmet:
            return "its node affinity has no term"
        nearest = min(unmet, key=len)
        return f"the labels do not match {nearest[0]}" if nearest else self.obstacle(node)


def names_hosts(requirement: Requirement) -> bool:
    return requirement.operator == "In" and requirement.key in (HOSTNAME, NODE_NAME)
