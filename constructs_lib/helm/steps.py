"""How one set of running workloads takes the place of another. No step holds a Secret, a volume or data."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from constructs_lib.k8s.names import PRUNE
from constructs_lib.k8s.pods import pod_template
from constructs_lib.k8s.types import Labels, Manifest
from constructs_lib.model.ref import Ref, ref_of

_WORKLOADS = ("Deployment", "DaemonSet", "StatefulSet", "CronJob")
_REPLACED = (*_WORKLOADS, "Service", "PodDisruptionBudget")
_PREPARED = ("ConfigMap", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")


class Role(NamedTuple):
    """What a workload's pods are, whatever it is called."""

    namespace: str
    application: str
    component: str


class Agent(NamedTuple):
    """DaemonSets that divide the nodes among them, and do so under other names afterwards."""

    role: Role
    old: list[Manifest]
    new: list[Manifest]


class Steps(NamedTuple):
    prepare: list[Manifest]
    retire: list[Manifest]
    replace: list[Manifest]
    add: list[Manifest]
    leave: list[Manifest]
    """The workloads that nothing takes the place of."""
    agents: list[Agent]
    """Their DaemonSets are in `retire`, `replace` and `add` too."""


def identity(manifest: Manifest) -> Ref:
    return ref_of(manifest, "")


def _pod_labels(manifest: Manifest) -> Labels:
    template = pod_template(manifest)
    return template.get("metadata", {}).get("labels", {}) if template else {}


def role_of(workload: Manifest) -> Role:
    labels = _pod_labels(workload)
    return Role(identity(workload).namespace, labels.get("application", ""), labels.get("component", ""))


def holds_data(manifest: Manifest) -> bool:
    if manifest["kind"] not in _WORKLOADS:
        return False
    return bool(manifest["spec"].get("volumeClaimTemplates")) or role_of(manifest).component == "osd"


def is_ours(manifest: Manifest) -> bool:
    return PRUNE in manifest["metadata"].get("labels", {})


def _applied(manifests: Iterable[Manifest]) -> list[Manifest]:
    return [each for each in manifests if "helm.sh/hook" not in each["metadata"].get("annotations", {})]


def steps(old: Iterable[Manifest], new: Iterable[Manifest]) -> Steps:
    old, new = _applied(old), _applied(new)
    running, wanted = (set(map(identity, side)) for side in (old, new))
    roles = {role for each in new if each["kind"] in _WORKLOADS and all(role := role_of(each))}
    retire: list[Manifest] = []
    leave: list[Manifest] = []
    for each in old:
        if each["kind"] in _WORKLOADS and identity(each) not in wanted:
            goes = (role_of(each) in roles or is_ours(each)) and not holds_data(each)
            (retire if goes else leave).append(each)
    placed = [each for each in new if each["kind"] in _REPLACED and not holds_data(each)]
    # A budget cannot be replaced while its status changes, which it does once its pods do.
    placed.sort(key=lambda each: each["kind"] != "PodDisruptionBudget")
    return Steps(
        # Helm's Jobs are never run again.
        prepare=[m for m in new if m["kind"] in _PREPARED or (m["kind"] == "Job" and is_ours(m))],
        retire=retire,
        replace=[each for each in placed if identity(each) in running],
        add=[each for each in placed if identity(each) not in running],
        leave=leave,
        agents=_agents(old, new),
    )


def left_in_place(old: Mapping[Ref, Manifest], new: Mapping[Ref, Manifest]) -> set[Ref]:
    """Where a site takes OpenStack-Helm over, what neither the steps nor its pruning delete."""
    if any(map(is_ours, old.values())) or not any(map(is_ours, new.values())):
        return set()
    if not any("release_group" in _pod_labels(each) for each in old.values()):
        return set()
    retired = set(map(id, steps(old.values(), new.values()).retire))
    # A store of the site's own starts empty, so to its clients Helm's is as good as gone.
    stores = {role_of(each).application for each in new.values() if holds_data(each)}
    return {
        ref
        for ref, each in old.items()
        if ref not in new and id(each) not in retired
        if not (holds_data(each) and role_of(each).application in stores)
    }


def _agents(old: Sequence[Manifest], new: Sequence[Manifest]) -> list[Agent]:
    agents: dict[Role, Agent] = {}
    for manifests, is_old in ((old, True), (new, False)):
        for each in manifests:
            if each["kind"] == "DaemonSet" and all(role := role_of(each)) and not holds_data(each):
                agent = agents.setdefault(role, Agent(role, [], []))
                (agent.old if is_old else agent.new).append(each)
    return [
        agent
        for agent in agents.values()
        if agent.old and agent.new and set(map(identity, agent.old)) != set(map(identity, agent.new))
    ]
