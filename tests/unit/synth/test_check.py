import json
import os
import subprocess
import sys

import pytest
import yaml

from constructs_lib.testing import node
from synth.main import run
from tests.unit.samples import account, config_map, rule, service, waiting, workload, written


@pytest.fixture
def check(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(source, *flags):
        text = source if isinstance(source, str) else yaml.safe_dump_all(source)
        (tmp_path / "in.yaml").write_text(text)
        status = run(["check", "in.yaml", *flags])
        return status, "".join(capsys.readouterr())

    return check


def test_text_for_people(check):
    assert check([service("s"), workload("a", **waiting("theirs", service="db:mysql"))]) == (
        1,
        "error[empty-service] Service cloud/s: selects app=s, which matches no pod\n"
        "  Make the Service and its pods agree. If an operator makes the pods, silence this rule.\n\n"
        "The cluster must already have:\n"
        "  Namespace cloud\n"
        "  Service db/mysql, for a\n"
        "  ServiceAccount cloud/theirs, for a\n\n"
        "2 objects: 1 error, 0 warnings.\n"
        "To silence a rule on an object, list it in the annotation cdk8s-openstack.io/ignore.\n",
    )


def test_json_for_pipelines(check):
    status, text = check([service("s")], "--format=json")
    [finding] = json.loads(text)["findings"]
    assert (status, finding["rule"], finding["severity"]) == (1, "empty-service", "error")
    assert finding["object"] == {"kind": "Service", "namespace": "cloud", "name": "s"}


def test_a_warning_fails_only_when_strict(check):
    typo = [config_map("etc", {"nova.conf": "[DEFAULT]\ndebgu = true"})]
    assert (check(typo)[0], check(typo, "--strict")[0]) == (0, 1)


def test_a_faulty_site_is_checked_and_does_not_synthesize(check, tmp_path):
    status, text = check("charts: {nova: {conf: {libvirt: {virt_type: kmv}}}}")
    assert (status, "did you mean `kvm`?" in text) == (1, True)
    assert run(["synth", "in.yaml"]) == 2
    assert not (tmp_path / "dist").exists()


def test_nodes_as_kubectl_lists_them(check, tmp_path):
    labels = {"openstack-control-plane": "enabled", "openstack-compute-node": "enabled"}
    written(
        tmp_path / "nodes.yaml", [{"apiVersion": "v1", "kind": "List", "items": [node("cmp-07", labels)]}]
    )
    site = "charts: {nova: {compute: {overrides: [{name: gpu, hosts: [%s]}]}}}"
    assert check(site % "cmp-07", "--nodes=nodes.yaml")[0] == 0
    status, text = check(site % "cmp-7", "--nodes=nodes.yaml")
    assert (status, "did you mean `cmp-07`?" in text) == (1, True)


def test_helms_output_through_a_pipe():
    """It names the namespace only on service accounts and roles, and has nulls, repeated keys and gaps."""
    objects = [workload("a", volumes=None, **waiting("a", service="cloud:a2")), workload("a2"), service("a2")]
    for each in objects:
        del each["metadata"]["namespace"]
    text = yaml.safe_dump_all([*account("a", rule("get", "endpoints")), None, *objects]) + "kind: Service\n"
    command = [sys.executable, "-c", "import sys, synth.main; sys.exit(synth.main.main())", "check", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert (
        done.stdout
        == "The cluster must already have:\n  Namespace cloud\n\n6 objects: 0 errors, 0 warnings.\n"
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "in.yaml: holds no Kubernetes object"),
        ("a: [", "in.yaml:2: not valid YAML"),
        ("- 1", "in.yaml: document 1: must be a mapping"),
        ("kind: Service", "in.yaml: document 1: apiVersion: is missing"),
        ("chart: {}", "did you mean `charts`?"),
        ("charts:\n  nova: {}\n  nova: {}", "in.yaml:3: the key `nova` is repeated"),
        (
            [workload("a", container={"env": [{"name": "X", "value": 1}]})],
            "in.yaml: Deployment a: spec.template.spec.containers[0].env[0].value: "
            "must be a string; put it in quotes",
        ),
        ([workload("a", container={"resources": {"limits": {"cpu": "lots"}}})], "cpu: must be a quantity"),
    ],
)
def test_bad_input_exits_2_and_names_the_place(check, source, message):
    status, text = check(source)
    assert status == 2
    assert message in text


def test_a_nodes_file_without_nodes_is_bad_input(check):
    assert check([workload("a")], "--nodes=in.yaml")[0] == 2


@pytest.mark.parametrize("command", ["check", "synth"])
@pytest.mark.parametrize("no_color", ["", "1"])
def test_errors_are_red_on_a_terminal(tmp_path, command, no_color):
    (tmp_path / "site.yaml").write_text("charts: {placement: {conf: {DEFAULT: {debug: maybe}}}}")
    screen, terminal = os.openpty()
    env = os.environ | {"NO_COLOR": no_color}
    subprocess.run(["oscdk", command, "site.yaml"], cwd=tmp_path, env=env, stdout=terminal, stderr=terminal)
    shown = os.read(screen, 100)
    os.close(screen), os.close(terminal)
    assert shown.startswith(b"error" if no_color else b"\x1b[1;31merror")
