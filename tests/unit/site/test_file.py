"""Reading site files: the ways people save them, their mistakes, and the limits."""

import json
import resource
import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from constructs_lib import SpecError
from constructs_lib.k8s.yaml import dump
from constructs_lib.site import stages
from constructs_lib.site.file import load_site
from constructs_lib.spec.source import MAX_BYTES
from tests.sites import CHARTS, full_site, objects

SITE = """\
charts:
  nova:
    scheduler: {replicas: 3, conf: {vendor: {motto: "é: yes"}}}
    conductor: {replicas: 3}
"""
ANCHORED = """\
---
charts:
  nova:  # comment
    conductor: &three {replicas: 3}
    scheduler:
      <<: *three
      conf: {vendor: {motto: 'é: yes'}}
mixins:
...
"""


@pytest.fixture(scope="module")
def synth(tmp_path_factory):
    file = tmp_path_factory.mktemp("site") / "site.yaml"

    def run(content):
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        manifests = [each for chart in stages.build(load_site(file)).values() for each in chart]
        stages.check(manifests)
        return manifests

    return run


def problems(synth, content):
    with pytest.raises(SpecError) as error:
        synth(content)
    return [str(each).rpartition("/site.yaml")[2] for each in error.value.problems]


@pytest.mark.parametrize(
    "content",
    [
        SITE.encode("utf-8-sig"),
        SITE.encode("utf-16"),
        b"\xfe\xff" + SITE.encode("utf-16-be"),
        SITE.replace("\n", "\r\n"),
        SITE.rstrip(),
        json.dumps(yaml.safe_load(SITE), indent="\t"),
        ANCHORED,
    ],
    ids=["bom", "utf-16", "utf-16-be", "crlf", "no-last-line-break", "json", "anchors"],
)
def test_a_site_reads_the_same_however_it_is_saved(synth, content):
    assert synth(content) == synth(SITE)


def test_all_mistakes_are_reported_with_line_path_value_and_nearest_name(synth):
    found = problems(
        synth,
        "cloud: {namespace: Open_Stack}\n"
        "charts:\n"
        "  nova:\n"
        "    scheduler: {replica: 3}\n"
        "    api:\n"
        "      pull_policy: Allways\n"
        "      replicas: 010\n"
        "    database: {password: hunter2}\n"
        "  cindr: {}\n"
        "mixins:\n"
        "  - {type: rbac, resources: [pods], verbs: [lsit]}\n",
    )
    expected = [
        (":1: cloud.namespace: ", "got 'Open_Stack'"),
        (":4: charts.nova.scheduler.replica: ", "did you mean `replicas`"),
        (
            ":6: charts.nova.api.pull_policy: ",
            "one of Always, IfNotPresent, Never, got 'Allways'; did you mean `Always`",
        ),
        (":7: charts.nova.api.replicas: ", "got '010'"),
        (":8: charts.nova.database.password: ", "name a Secret"),
        (":9: charts.cindr: ", "did you mean `cinder`"),
        (":11: mixins[0].verbs[0]: ", "did you mean `list`"),
    ]
    for line, (start, part) in zip(found, expected, strict=True):
        assert line.startswith(start)
        assert part in line
    assert "hunter2" not in str(found)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "one YAML document, but this file has 0"),
        (f"{SITE}---\n{SITE}", "has 2"),
        ("cloud: {}", "names no chart"),
        ("- a", "expected a mapping"),
        (f"{SITE}    conductor: {{}}", ":5: the key `conductor` is repeated; it is on line 4"),
        ("charts:\n\tnova: {}", "not tabs"),
        ("charts:\xa0{nova}", "no-break space"),
        (SITE.encode("latin-1"), ":3: not UTF-8"),
        ("charts: !!python/object:os.system {}", "tag"),
        ("charts: &a {nova: *a}", "no complete anchor"),
        (
            f"{SITE}    api: {{replicas: 2, autoscale: {{max: 3}}}}",
            ":5: charts.nova.api.replicas: contradicts",
        ),
        (
            f"{SITE}    api: {{rollout: {{strategy: OnDelete}}}}",
            ":5: charts.nova.api.rollout.strategy: a Deployment",
        ),
        (
            f"{SITE}    api: {{rollout: {{max_surge: 0, max_unavailable: 0}}}}",
            "no pod could ever be replaced",
        ),
        (f"{SITE}    api: {{service: {{type: ClusterIP, node_port: 30000}}}}", "has no node port"),
        (f"{SITE}objects: [{{kind: ConfigMap}}]", "objects[0]: `apiVersion` is missing"),
        (
            f"{SITE}objects: [{{apiVersion: v1, kind: Secret, metadata: {{name: a}}, stringData: {{a: b}}}}]",
            "Secret's values",
        ),
    ],
)
def test_bad_input(synth, content, message):
    assert message in "\n".join(problems(synth, content))


def test_a_sites_own_objects(synth):
    *_, config, kind = synth(
        f"{SITE}objects:\n"
        "  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {v: 1.10}},\n"
        "     data: {port: 80, on: yes}}\n"
        "  - {apiVersion: x.example/v1, kind: Thing, metadata: {name: b},\n"
        "     spec: {mode: 0644, open: True, n: 3}}\n"
    )
    assert (config["metadata"]["namespace"], config["metadata"]["labels"]["v"]) == ("openstack", "1.10")
    assert config["data"] == {"port": "80", "on": "yes"}
    assert kind["spec"] == {"mode": 0o644, "open": True, "n": 3}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
LONG_LAUGHS = f"a: &a {'x' * 2**20}\nb: [{'*a, ' * 10_000}]"
NESTED_ALIASES = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(1500))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[" * 200 + "]" * 200, "deeper"),
        ("- " * 10**6, "deeper"),
        (NESTED_ALIASES, "deeper"),
        (LAUGHS, "aliases"),
        (LONG_LAUGHS, "aliases"),
        (None, "larger"),
    ],
    ids=["flow-depth", "depth", "depth-by-aliases", "aliases", "long-aliases", "size"],
)
def test_input_past_a_limit_is_refused_within_300_mb(tmp_path, content, message):
    with (tmp_path / "site.yaml").open("w") as file:
        file.write(content) if content else file.truncate(MAX_BYTES * 100)
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            "import sys, synth.main; sys.exit(synth.main.main())",
            "synth",
            file.name,
            "-o",
            "-",
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "limit" in done.stderr


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, key))


ODD = st.sampled_from(
    [None, True, -1, 0, 2**70, 1.5, "", " ", "a\nb", "$x", "A_b", "x" * 300, "::", "/",
     [], [None], [[]], ["x", "x"], {}, {"x": None}, {"secret": "s"}, {"raw": "$"}, [{}], {"x": {"y": [{}]}}]
)  # fmt: skip
MIXINS = [
    {"type": "rbac", "resources": ["pods"], "verbs": ["get"]},
    {"type": "labels", "labels": {"a": "b"}},
    {"type": "anti-affinity"},
    {"type": "image-mirror", "registry": "m.example"},
    {"type": "resources", "limits": {"cpu": 1}},
]
OWN = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "web"},
    "spec": {
        "selector": {"matchLabels": {"a": "b"}},
        "template": {
            "metadata": {"labels": {"a": "b"}},
            "spec": {"containers": [{"name": "c", "image": "x", "resources": {"requests": {"cpu": "1"}}}]},
        },
    },
}


@pytest.mark.parametrize("chart", [*CHARTS, "objects"])
@settings(max_examples=30)
@given(st.data())
def test_a_site_with_any_one_odd_value_synthesizes_or_is_refused(synth, chart, data):
    site = (
        json.loads(json.dumps({"objects": [OWN], "mixins": MIXINS}))
        if chart == "objects"
        else full_site(chart)
    )
    *path, last = data.draw(st.sampled_from(list(places(site))[1:]))
    holder = site
    for step in path:
        holder = holder[step]
    holder[last] = data.draw(ODD)
    try:
        dump(synth(yaml.safe_dump(site)))
    except SpecError as error:
        assert all(each.place or "[" in each.message for each in error.problems)


@settings(max_examples=300)
@given(
    st.integers(0, len(ANCHORED)),
    st.integers(0, 6),
    st.binary(max_size=2) | st.text("&*<:-[]{}!|>?'\n ", max_size=4).map(str.encode),
)
def test_a_damaged_file_synthesizes_or_is_refused_with_its_place(synth, at, length, junk):
    try:
        assert synth(ANCHORED.encode()[:at] + junk + ANCHORED.encode()[at + length :])
    except SpecError as error:
        assert all("site.yaml" in each.place for each in error.problems)


def test_data_and_a_file_give_the_same_objects(synth):
    assert synth(SITE) == objects(yaml.safe_load(SITE))


def test_json_as_python_writes_it_keeps_an_emoji(tmp_path):
    data = {"motd": "\U0001f680 \\ud83d\\ude80"}
    own = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data}
    (tmp_path / "site.json").write_text(json.dumps({"objects": [own]}))
    assert load_site(tmp_path / "site.json").objects[0]["data"] == data
