"""`app.synth()`, against what cdk8s's own writer makes of the same app."""

import re
import subprocess
import sys

import cdk8s
import jsii
import pytest
import yaml
from cdk8s import App, YamlOutputType
from constructs import IValidation

import constructs_lib as lib
from constructs_lib.k8s.yaml import dump
from tests.sites import objects


def written(folder):
    return {
        str(file.relative_to(folder)): list(yaml.load_all(file.read_text(), yaml.CSafeLoader))
        for file in sorted(folder.rglob("*.yaml"))
    }


def config_map(scope, id, data=None):
    made = cdk8s.ApiObject(scope, id, api_version="v1", kind="ConfigMap", metadata={"name": id})
    made.add_json_patch(cdk8s.JsonPatch.add("/data", data or {}))
    return made


@pytest.mark.parametrize("output", YamlOutputType)
def test_the_files_and_their_order_are_those_of_cdk8s(tmp_path, output):
    app = App(outdir=str(tmp_path), yaml_output_type=output)
    keystone, memcached = lib.Keystone(app, "keystone"), lib.Memcached(app, "memcached")
    config_map(cdk8s.Chart(app, "mine"), "alone")
    keystone.api.node.add_dependency(config_map(keystone, "inside"), keystone.db_sync)
    keystone.node.add_dependency(memcached)
    app.synth()
    ours = written(tmp_path)
    for file in tmp_path.rglob("*.yaml"):
        file.unlink()
    App.synth(app)
    assert ours == written(tmp_path)
    assert list(yaml.safe_load_all(app.synth_yaml())) == list(yaml.safe_load_all(App.synth_yaml(app)))


def test_a_chart_is_written_as_oscdk_writes_it(tmp_path):
    app = App(outdir=str(tmp_path))
    lib.Memcached(app, "memcached")
    app.synth()
    text = f"---\n{(tmp_path / 'memcached.k8s.yaml').read_text()}"
    expected = objects({"cloud": {"create_namespaces": False}, "charts": {"memcached": {}}})
    assert sorted(text.split("---\n")) == sorted(dump(expected).split("---\n"))


@pytest.mark.parametrize("output", YamlOutputType)
def test_every_output_type_keeps_text_in_our_objects_and_in_others(tmp_path, output):
    odd = ["0o555", "1e3", "y", "089", "=", "<<", "0X1F", "1_e3"]
    texts = {f"k{n}": text for n, text in enumerate([*odd, "é\n0o555\n"])}
    app = App(outdir=str(tmp_path), yaml_output_type=output)
    count = len(lib.Memcached(app, "memcached").api_objects)
    config_map(cdk8s.Chart(app, "mine"), "theirs")
    app.with_(lib.Annotations(annotations=texts))
    app.synth()
    documents = [each for file in tmp_path.rglob("*.yaml") for each in file.read_text().split("---\n")]
    assert len(documents) == count + 2
    for document in documents:
        assert yaml.safe_load(document)["metadata"]["annotations"].items() >= texts.items()
        assert all(re.search(f"k{n}: ['\"]{text}['\"]", document) for n, text in enumerate(odd))


@pytest.mark.parametrize("reader_first", [True, False])
def test_a_lazy_value_reads_the_real_object(tmp_path, reader_first):
    @jsii.implements(cdk8s.IAnyProducer)
    class KindOfServer:
        def produce(self):
            return cdk8s.ApiObject.of(memcached.server).to_json()["kind"]

    app = App(outdir=str(tmp_path))
    mine = cdk8s.Chart(app, "mine") if reader_first else None
    memcached = lib.Memcached(app, "memcached")
    copy = cdk8s.ApiObject(mine or cdk8s.Chart(app, "mine"), "copy", api_version="v1", kind="ConfigMap")
    copy.metadata.add("generateName", cdk8s.Lazy.any(KindOfServer()))
    app.synth()
    files = written(tmp_path)
    assert files["mine.k8s.yaml"][0]["metadata"]["generateName"] == "StatefulSet"
    assert "StatefulSet" in {each["kind"] for each in files["memcached.k8s.yaml"]}


def test_a_validation_reads_the_real_object_before_anything_is_written(tmp_path):
    @jsii.implements(IValidation)
    class NoStatefulSet:
        def validate(self):
            return ["a StatefulSet"] if server.to_json()["kind"] == "StatefulSet" else []

    app = App(outdir=str(tmp_path))
    server = cdk8s.ApiObject.of(lib.Memcached(app, "memcached").server)
    server.node.add_validation(NoStatefulSet())
    with pytest.raises(RuntimeError, match="a StatefulSet"):
        app.synth()
    assert not written(tmp_path)


def test_a_subclass_of_the_app_reads_the_real_files(tmp_path):
    class Reading(App):
        def synth(self):
            super().synth()
            self.kinds = {each["kind"] for each in written(tmp_path)["memcached.k8s.yaml"]}

    app = Reading(outdir=str(tmp_path))
    lib.Memcached(app, "memcached")
    app.synth()
    assert "StatefulSet" in app.kinds


def test_a_subclass_edits_the_real_objects(tmp_path):
    class NoBudget(lib.Memcached):
        def to_json(self):
            return [each for each in super().to_json() if each["kind"] != "PodDisruptionBudget"]

    app = App(outdir=str(tmp_path))
    NoBudget(app, "memcached")
    app.synth()
    kinds = {each["kind"] for each in written(tmp_path)["memcached.k8s.yaml"]}
    assert kinds == {"StatefulSet", "Service", "ServiceAccount"}


@pytest.mark.parametrize(
    "output", [YamlOutputType.FILE_PER_CHART, YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE]
)
def test_a_chain_of_dependent_charts_is_written_in_order(tmp_path, output):
    app = App(outdir=str(tmp_path), yaml_output_type=output)
    names = ["placement", "keystone", "memcached"]
    placement, keystone, memcached = (getattr(lib, name.title())(app, name) for name in names)
    placement.add_dependency(keystone)
    keystone.add_dependency(memcached)
    app.synth()
    assert [each.name[5:].partition(".")[0] for each in sorted(tmp_path.iterdir())] == [
        "0-namespaces",
        *names[::-1],
    ]
    # cdk8s walks every path along these, of which there would be millions.
    assert all(each.kind == "Namespace" for each in placement.api_objects[0].node.dependencies)


def test_the_namespaces_file_comes_first_whatever_depends_on_what(tmp_path):
    app = App(outdir=str(tmp_path))
    mine = cdk8s.Chart(app, "mine")
    config_map(mine, "x")
    mine.add_dependency(lib.Memcached(app, "memcached"))
    app.synth()
    assert min(tmp_path.iterdir()).name == "0000-0-namespaces.k8s.yaml"


@pytest.mark.parametrize("moves_first", [True, False])
def test_an_app_that_changes_its_working_folder_is_written_whole(tmp_path, moves_first):
    steps = ["from constructs_lib import Memcached", "os.mkdir('other'); os.chdir('other')"]
    program = [
        "import os, cdk8s",
        *(reversed(steps) if moves_first else steps),
        "app = cdk8s.App(); Memcached(app, 'memcached'); app.synth()",
    ]
    subprocess.run([sys.executable, "-c", "\n".join(program)], cwd=tmp_path, check=True)
    assert "StatefulSet" in {each["kind"] for each in written(tmp_path)["dist/memcached.k8s.yaml"]}
