"""Of two pods that need one port of a host, the second stays `Pending` or cannot listen."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule
from constructs_lib.k8s.labels import Requirement
from constructs_lib.model.objects import Model
from constructs_lib.model.placement import Nodes, names_hosts
from constructs_lib.model.workload import Workload

Pair = tuple[Workload, Workload, str]
"""Two workloads, and where they meet."""


def _ports(workload: Workload) -> Iterator[tuple[str, str]]:
    """Each port of the host that it takes, with the address if it takes only one."""
    on_host = workload.pod.get("hostNetwork")
    for container in workload.containers:
        for port in container.get("ports", ()):
            if number := port.get("hostPort") or (on_host and port["containerPort"]):
                address = port.get("hostIP", "")
                yield f"{number}/{port.get('protocol', 'TCP')}", "" if address == "0.0.0.0" else address


def _cases(term: list[Requirement]) -> Iterator[dict[str, str]]:
    """The labels that a node is sure to have if it meets the term, for each host that the term names."""
    sure = {each.key: min(each.values) for each in term if each.operator == "In" and len(each.values) == 1}
    hosts = next((each for each in term if names_hosts(each)), None)
    for labels in ({**sure, hosts.key: host} for host in sorted(hosts.values)) if hosts else (sure,):
        if all(each.holds(labels) for each in term if each.key in labels):
            yield labels


def _by_labels(workloads: list[Workload]) -> Iterator[Pair]:
    """A workload meets a DaemonSet if its own constraints imply all of that DaemonSet's."""
    terms = [(each, term) for each in workloads if each.kind == "DaemonSet" for term in each.placement.terms]
    uses = Counter(each for _, term in terms for each in term)
    # Filing each term under its rarest label keeps thousands of host overrides from being compared in pairs.
    filed: dict[object, list[tuple[Workload, list[Requirement]]]] = defaultdict(list)
    for daemon, term in terms:
        rarest = min((each for each in term if each.operator == "In"), key=uses.__getitem__, default=None)
        for key in (rarest, *((rarest.key, value) for value in rarest.values)) if rarest else (None,):
            filed[key].append((daemon, term))
    for workload in workloads:
        met: list[Pair | None] = []
        for own in workload.placement.terms:
            for labels in _cases(own):
                daemons = (
                    daemon
                    for key in (None, *labels.items(), *own)
                    for daemon, term in filed.get(key, ())
                    if daemon is not workload
                    and all(each.holds(labels) if each.key in labels else each in own for each in term)
                    and daemon.placement.tolerates_as_much_as(workload.placement)
                )
                host = next(
                    (f"host {labels[each.key]}" for each in own if names_hosts(each)), "the same nodes"
                )
                met.append(next(((workload, daemon, host) for daemon in daemons), None))
        # Any other workload needs only one free place.
        if workload.kind == "DaemonSet" or all(met):
            yield from filter(None, met)


def _on_nodes(workloads: list[Workload], nodes: Nodes) -> Iterator[Pair]:
    taken: dict[str, Workload] = {}
    for workload in sorted(workloads, key=lambda each: each.kind != "DaemonSet"):
        names = [node.name for node in nodes.accepting(workload.placement)]
        met = [(workload, taken[name], f"node {name}") for name in names if name in taken]
        if workload.kind == "DaemonSet":
            taken.update(dict.fromkeys(names, workload))
        if workload.kind == "DaemonSet" or len(met) == len(names):
            yield from met


def _in_waits(model: Model, workloads: list[Workload]) -> Iterator[Pair]:
    listening = set(workloads)
    for wait, workload in {wait: each for each in workloads for wait in each.waits if wait.same_node}.items():
        if (others := model.providers(wait)) and workload not in others and listening.issuperset(others):
            yield workload, others[0], "the node where it waits for it"


@rule("host-port-clash", "Give one of them another port, or keep them on different nodes.")
def check(model: Model) -> Iterator[Fault]:
    users: dict[str, dict[str, list[Workload]]] = defaultdict(lambda: defaultdict(list))
    for ref, workload in model.workloads.items():
        for (port, address), count in Counter(_ports(workload)).items():
            users[port][address].append(workload)
            if count > 1:
                yield Fault(ref, f"takes the host's port {port} twice")
    for port, addresses in users.items():
        pairs: dict[frozenset[Workload], Pair] = {}
        for own in addresses.values():
            rivals = list(dict.fromkeys((*own, *addresses.get("", ()))))
            placed = _on_nodes(rivals, model.nodes) if model.nodes else _by_labels(rivals)
            for pair in (*placed, *_in_waits(model, rivals)) if len(rivals) > 1 else ():
                pairs.setdefault(frozenset(pair[:2]), pair)
        for one, other, where in pairs.values():
            yield Fault(one.ref, f"and {other.ref} both need the host's port {port} on {where}")
