import re

import pytest

from constructs_lib.k8s.names import CREATES
from synth.main import run
from tests.unit.samples import service, waiting, workload, written


def of(chart, name, kind="Deployment", component=None, **waits):
    labels = {"app": name, "application": chart, "component": component or name}
    return workload(name, kind, labels=labels, **waiting(**waits))


CLOUD = [
    of("db", "db"),
    service("db"),
    of("auth", "auth-sync", "Job", service="db"),
    of("auth", "auth-api", service="db,elsewhere:cache", jobs="auth-sync"),
    service("auth-api"),
    of("vm", "vm-api", service="db,auth-api"),
    *(of("vm", f"vm-agent-{n}", "DaemonSet", "agent", service="auth-api") for n in range(3)),
]


@pytest.fixture
def graph(tmp_path, capsys):
    def graph(objects, *flags):
        assert run(["graph", str(written(tmp_path / "in.yaml", objects)), *flags]) == 0
        return capsys.readouterr().out

    return graph


def arrows(text):
    names = dict(re.findall(r'(n\d+)[ (\[]+(?:label=)?"(.*?)"', text))
    edges = re.findall(r"(n\d+) --?> (.*)", text)
    return {f"{names[first]} > {names[each]}" for first, rest in edges for each in rest.split(" & ")}


@pytest.mark.parametrize("form", ["mermaid", "dot"])
def test_a_cloud_is_drawn_as_charts_without_implied_arrows(graph, form):
    assert arrows(graph(CLOUD, f"--format={form}")) == {"db > auth", "cache > auth", "auth > vm"}
    assert "db > vm" in arrows(graph(CLOUD, f"--format={form}", "--all-edges"))


def test_a_chart_is_drawn_as_pods_and_jobs(graph):
    assert arrows(graph(CLOUD, "--chart=auth")) == {"db > sync", "sync > api", "cache > api"}
    assert "auth > agent (3 DaemonSets)" in arrows(graph(CLOUD, "--chart=vm"))


def test_boxes_with_the_same_arrows_are_stacked(graph):
    jobs = [of("x", "a", "Job"), of("x", "b", jobs="a"), of("x", "c", jobs="a")]
    assert arrows(graph(jobs)) == {"a > b<br>c"}
    assert arrows(graph(jobs, "--all-edges")) == {"a > b", "a > c"}


def test_charts_that_share_a_generated_secret_do_not_wait_for_each_other(graph):
    objects = []
    for chart in "ab":
        labels, reads = {"application": chart}, {"envFrom": [{"secretRef": {"name": "shared"}}]}
        objects.append(workload(f"{chart}-make", "Job", labels=labels, annotations={CREATES: "shared"}))
        objects.append(workload(f"{chart}-api", labels=labels, container=reads))
    assert arrows(graph(objects)) == set()
    assert arrows(graph(objects, "--chart=a")) == {"make > api"}


def test_a_cycle_stays_in_the_drawing(graph):
    jobs = [of("x", name, "Job", jobs=other) for name, other in ("ab", "bc", "ca")]
    assert arrows(graph(jobs)) == {"b > a", "c > b", "a > c"}


def test_a_name_stays_text(graph):
    odd = [of("x", "a", service='q"]<b>')]
    assert '"q#34;#93;#60;b#62;"' in graph(odd)
    assert r'label="q\"]<b>"' in graph(odd, "--format=dot")


def test_an_unknown_chart_is_bad_input(tmp_path, capsys):
    assert run(["graph", str(written(tmp_path / "in.yaml", CLOUD)), "--chart=aut"]) == 2
    assert "did you mean `auth`?" in capsys.readouterr().err
