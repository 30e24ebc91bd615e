import itertools

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from constructs_lib import Agent, SpecError
from constructs_lib.k8s.components import NodeGroup
from constructs_lib.k8s.labels import selects
from constructs_lib.k8s.node_groups import affinities, overlaps
from constructs_lib.spec.reader import read
from tests.sites import objects

LABELS = st.dictionaries(st.sampled_from("abc"), st.sampled_from("12"), min_size=1)
NODES = [
    {"kubernetes.io/hostname": host} | {key: value for key, value in zip("abc", values, strict=True) if value}
    for host in ("named", "other")
    for values in itertools.product(("", "1", "2", "3"), repeat=3)
]


def accepts(affinity, node):
    terms = affinity["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    return any(selects(term, node) for term in terms)


@given(st.lists(LABELS, max_size=5))
def test_a_node_goes_to_its_host_entry_else_the_last_label_entry_else_the_default(label_sets):
    groups = [NodeGroup(name="host", hosts=["named"])]
    groups += [NodeGroup(name=f"g{index}", labels=labels) for index, labels in enumerate(label_sets)]
    assume(not list(overlaps(groups, "overrides")))
    rules = affinities(groups)
    for node in NODES:
        matching = [
            at for at, group in enumerate(groups) if group.labels and group.labels.items() <= node.items()
        ]
        expected = 0 if node["kubernetes.io/hostname"] == "named" else (matching or [len(groups)])[-1]
        assert [at for at, rule in enumerate(rules) if accepts(rule, node)] == [expected]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([{"name": "a"}], "exactly one"),
        ([{"name": "a", "hosts": ["x"], "labels": {"k": "v"}}], "exactly one"),
        ([{"name": "default", "hosts": ["x"]}], "all other nodes"),
        ([{"name": "a", "hosts": ["x"]}, {"name": "a", "hosts": ["y"]}], r"overrides\[1\]: the name `a`"),
        ([{"name": "a", "hosts": ["x"]}, {"name": "b", "hosts": ["x"]}], "`x` is already in `a`"),
        ([{"name": "a", "labels": {"k": "v", "l": "w"}}, {"name": "b", "labels": {"k": "v"}}], "goes to `b`"),
    ],
)
def test_overrides_that_cannot_work_are_refused(overrides, message):
    with pytest.raises(SpecError, match=message):
        read(Agent, {"overrides": overrides})


def test_label_sets_that_multiply_are_refused():
    groups = [NodeGroup(name=f"g{n}", labels={f"a{n}": "x", f"b{n}": "x"}) for n in range(40)]
    with pytest.raises(SpecError, match="give each entry one label"):
        affinities(groups)


def test_the_mistakes_of_all_overrides_are_reported_together():
    overrides = [
        {"name": "a", "labels": {"openstack-compute-node": "no"}},
        {"name": "b", "hosts": ["b"]},
        {"name": "c", "hosts": ["c"], "resources": {"limits": {"memory": 4}}},
    ]
    with pytest.raises(SpecError) as error:
        objects({"charts": {"nova": {"compute": {"overrides": overrides}}}})
    assert [each.path[4:6] for each in error.value.problems] == [(0, "labels"), (2, "resources")]
