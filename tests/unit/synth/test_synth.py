"""`oscdk synth` and its output folder."""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from synth.main import run
from tests.sites import objects

OSCDK = Path(sys.executable).with_name("oscdk")


@pytest.fixture
def synth(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(charts, *options):
        Path("site.yaml").write_text(yaml.safe_dump({"charts": charts}))
        return run(["synth", "site.yaml", *options])

    return call


def folder():
    return {file.name: file.read_bytes() for file in Path("dist").iterdir()}


def test_one_file_for_each_chart_or_one_stream(synth, capfd):
    charts = {"cinder": {}, "nova": {}}
    assert synth(charts) == synth(charts, "-o", "-") == 0
    assert sorted(folder()) == ["0-namespaces.k8s.yaml", "cinder.k8s.yaml", "nova.k8s.yaml"]
    in_files = [
        each for _, text in sorted(folder().items()) for each in yaml.load_all(text, yaml.CSafeLoader)
    ]
    assert (
        in_files
        == list(yaml.load_all(capfd.readouterr().out, yaml.CSafeLoader))
        == objects({"charts": charts})
    )


def test_a_later_run_removes_only_the_files_of_charts_that_are_gone(synth):
    synth({"cinder": {}, "nova": {}})
    Path("dist/notes.k8s.yaml").write_text("mine")
    Path("dist/copy.k8s.yaml").write_bytes(folder()["cinder.k8s.yaml"])
    synth({"nova": {}})
    assert sorted(folder()) == ["0-namespaces.k8s.yaml", "copy.k8s.yaml", "notes.k8s.yaml", "nova.k8s.yaml"]


def test_bad_input_or_a_users_file_in_the_way_changes_nothing(synth, capsys):
    synth({"nova": {}})
    Path("dist/cinder.k8s.yaml").write_text("mine")
    before = folder()
    assert synth({"nova": {"scheduler": {"replica": 3}}}) == 2
    assert "site.yaml:4: charts.nova.scheduler.replica" in capsys.readouterr().err
    assert synth({"nova": {"scheduler": {"replicas": 3}}, "cinder": {}}) == 2
    assert "did not write this file" in capsys.readouterr().err
    assert run(["synth", "missing.yaml"]) == synth({"nova": {}}, "-o", "site.yaml") == 2
    assert folder() == before


def test_a_full_disk_leaves_the_earlier_output(synth, monkeypatch):
    synth({"cinder": {}, "nova": {}})
    before, write = folder(), Path.write_bytes
    monkeypatch.setattr(
        Path,
        "write_bytes",
        lambda file, data: write(Path("/dev/full") if b"nova.k8s" in data else file, data),
    )
    assert synth({"cinder": {"api": {"replicas": 5}}, "nova": {}}) == 2
    assert folder() == before


def test_an_interrupt_between_two_files_waits_for_the_last(synth):
    synth({"cinder": {"api": {"replicas": 5}}, "nova": {"api": {"replicas": 5}}})
    expected, site = folder(), Path("site.yaml").read_text()
    synth({"cinder": {}, "nova": {}})
    Path("site.yaml").write_text(site)
    program = (
        "import os, pathlib, signal, synth.main\n"
        # A shell starts a background job with SIGINT ignored.
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "replace = pathlib.Path.replace\n"
        "pathlib.Path.replace = lambda *files: (replace(*files), os.kill(os.getpid(), signal.SIGINT))\n"
        "raise SystemExit(synth.main.run(['synth', 'site.yaml']))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 128 + signal.SIGINT
    assert folder() == expected


def test_it_starts_no_node_and_loads_no_other_chart(synth):
    synth({"nova": {}})
    done = subprocess.run(
        [sys.executable, "-v", OSCDK, "synth", "site.yaml"], env={}, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert "charts.nova.render" in done.stderr
    assert "'jsii" not in done.stderr
    assert "charts.cinder" not in done.stderr


def test_errors_have_colour_only_on_a_terminal(tmp_path):
    command = [OSCDK, "synth", tmp_path / "missing.yaml"]
    assert subprocess.run(command, capture_output=True, env={}).stderr.startswith(b"error: ")
    ours, theirs = pty.openpty()
    subprocess.run(command, stderr=theirs, env={})
    assert os.read(ours, 100).startswith(b"\x1b[1;31merror:")
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("argv", "text"), [(["--version"], "oscdk 0."), (["synth", "--help"], "examples:\n  oscdk synth")]
)
def test_help_and_version(capsys, argv, text):
    with pytest.raises(SystemExit, match="0"):
        run(argv)
    assert text in capsys.readouterr().out
