"""Dividing the nodes among a DaemonSet and its overrides, so that each node gets one pod."""

from collections.abc import Iterator, Mapping, Sequence

from constructs_lib.k8s.affinity import REQUIRED
from constructs_lib.k8s.components import NodeGroup
from constructs_lib.k8s.names import HOSTNAME
from constructs_lib.k8s.types import Json
from constructs_lib.spec.errors import Problem, refuse
from constructs_lib.spec.struct import repeats

MAX_TERMS = 256


def overlaps(groups: Sequence[NodeGroup], field: str) -> Iterator[Problem]:
    """Groups that share a name or a host, and those to which no node can belong."""
    yield from repeats([group.name for group in groups], field, "name")
    owners: dict[str, str] = {}
    for index, group in enumerate(groups):
        for at, host in enumerate(group.hosts):
            if host in owners:
                yield Problem(
                    (field, index, "hosts", at), f"the host `{host}` is already in `{owners[host]}`"
                )
            owners[host] = group.name
    labelled = [(index, group) for index, group in enumerate(groups) if group.labels]
    for at, (index, group) in enumerate(labelled):
        for _, later in labelled[at + 1 :]:
            if later.labels.items() <= group.labels.items():
                message = (
                    f"every such node goes to `{later.name}`, which comes later; put this entry after it"
                )
                yield Problem((field, index, "labels"), message)


def affinities(groups: Sequence[NodeGroup]) -> list[Json]:
    """The node affinity of each group and, last, that of all other nodes."""
    hosts = sorted(host for group in groups for host in group.hosts)
    no_host = [_match(HOSTNAME, "NotIn", hosts)] if hosts else []
    later = [group.labels for group in groups if group.labels]
    result = []
    for group in groups:
        if group.hosts:
            result.append(on_hosts(group.hosts))
        else:
            own = [_match(key, "In", [value]) for key, value in sorted(later.pop(0).items())]
            result.append(affinity([own + term + no_host for term in _none_of(later, group.labels)]))
    rest = _none_of([group.labels for group in groups if group.labels], {})
    return [*result, affinity([term + no_host for term in rest]) if groups else {}]


def affinity(terms: list[list[Json]]) -> Json:
    """Nodes that meet every expression of any term."""
    required = {"nodeSelectorTerms": [{"matchExpressions": term} for term in terms]}
    return {"nodeAffinity": {REQUIRED: required}}


def on_hosts(hosts: Sequence[str]) -> Json:
    return affinity([[_match(HOSTNAME, "In", sorted(hosts))]])


def _match(key: str, operator: str, values: list[str]) -> Json:
    return {"key": key, "operator": operator, "values": values}


def _none_of(others: Sequence[Mapping[str, str]], known: Mapping[str, str]) -> list[list[Json]]:
    """Terms for the nodes that have the `known` labels, and lack some label of each of the `others`."""
    open_sets = [
        sorted(labels.items() - known.items())
        for labels in others
        if all(known.get(key, value) == value for key, value in labels.items())
    ]
    result = []
    for term in _branches(open_sets):
        result.append([_match(key, operator, sorted(values)) for key, operator, values in term])
        if len(result) > MAX_TERMS:
            raise refuse(f"these label sets need over {MAX_TERMS} affinity terms; give each entry one label")
    return result


def _branches(sets: list[list[tuple[str, str]]]) -> Iterator[list[tuple[str, str, set[str]]]]:
    """A decision tree on one key at a time, so that sets with the same keys cost one term for each value."""
    if not all(sets):
        return
    if not sets:
        yield []
        return
    key = min(each[0][0] for each in sets)
    by_value: dict[str, list[list[tuple[str, str]]]] = {}
    rest = []
    for each in sets:
        if each[0][0] == key:
            by_value.setdefault(each[0][1], []).append(each[1:])
        else:
            rest.append(each)
    for term in _branches(rest):
        yield [(key, "NotIn", set(by_value)), *term]
    for value, tails in sorted(by_value.items()):
        for term in _branches(tails + rest):
            yield [(key, "In", {value}), *term]
