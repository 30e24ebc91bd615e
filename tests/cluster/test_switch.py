"""`oscdk takeover --switch` where the page's own test does not lead."""

from secrets import token_hex

import pytest

from synth.main import run
from tests.cluster.agents import Agents
from tests.unit.samples import on_hosts, service, workload, written

NODES = ("switch-1", "switch-2")
LABELS = {"application": "neutron", "component": "l3"}


def daemon_set(name, image, hosts, strategy="RollingUpdate", **labels):
    return workload(
        name,
        "DaemonSet",
        labels=LABELS | labels,
        container={"image": image},
        spec={"updateStrategy": {"type": strategy}},
        affinity=on_hosts(*hosts),
    )


@pytest.fixture
def namespace(kube, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(kube.kubeconfig))
    monkeypatch.setenv("KUBECACHEDIR", f"{kube.kubeconfig}-cache")
    name = kube.add_namespace(f"switch-{token_hex(4)}")
    yield name
    for kind in ("DaemonSet", "Pod"):
        kube.delete(kind, None, name, now=True)


@pytest.fixture
def switch(kube, namespace, add_node, tmp_path):
    """Starts one DaemonSet on both nodes. Gives its pods, and a function that switches to other objects."""

    def file(name, objects):
        moved = [each | {"metadata": each["metadata"] | {"namespace": namespace}} for each in objects]
        return written(tmp_path / name, moved)

    for node in NODES:
        add_node(node)
    old = file("old.yaml", [daemon_set("l3-default", "old", NODES)])
    kube.apply(old)
    with Agents(kube, namespace, LABELS) as agents:
        agents.start_counting(NODES)
        yield agents, lambda *new: run(["takeover", str(old), str(file("new.yaml", new)), "--switch"])


def images(kube, namespace):
    return [pod["spec"]["containers"][0]["image"] for pod in kube.list("Pod", namespace)]


def test_no_pod_stops_under_on_delete_though_a_daemon_set_loses_its_node(kube, namespace, switch):
    agents, to = switch
    new = (
        daemon_set("l3-default", "new", NODES[:1], "OnDelete"),
        daemon_set("l3-own", "new", NODES[1:], "OnDelete", override="own"),
    )
    assert (to(*new), to(*new, service("added"))) == (0, 0)
    assert kube.get("Service", "added", namespace)
    assert agents.owners() == {"switch-1": "l3-default", "switch-2": "l3-own"}
    assert images(kube, namespace) == ["old", "old"]
    assert (agents.most_down, agents.most_on_a_node) == (0, 1)


def test_it_stops_rather_than_leave_a_node_with_no_pod_and_can_go_on(kube, namespace, switch, capsys):
    agents, to = switch
    assert to(daemon_set("l3-new", "new", NODES[:1])) == 2
    assert agents.serving()["switch-2"]["metadata"]["name"] in capsys.readouterr().err
    assert agents.most_down == 0
    assert to(daemon_set("l3-new", "new", NODES)) == 0
    assert images(kube, namespace) == ["new", "new"]
    assert (agents.most_down, agents.most_on_a_node) == (1, 1)


def test_nothing_changes_before_the_first_step_is_applied(kube, namespace, switch, capsys):
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "l3"}}
    assert switch[1](account, daemon_set("l3-new", "new", NODES)) == 2
    assert "1-prepare" in capsys.readouterr().err
    assert [each["metadata"]["generation"] for each in kube.list("DaemonSet", namespace)] == [1]
