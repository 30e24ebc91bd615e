"""The anchor's script on temporary folders, with the settings and files that the chart gives it."""

import json
import os
import signal
import subprocess
import sys

import pytest
import yaml

from constructs_lib.charts.kubernetes_scheduler.scripts import anchor as script
from constructs_lib.charts.kubernetes_scheduler.scripts.revision import CERTIFICATES, wanted
from constructs_lib.k8s.scripts.program import Stop
from constructs_lib.spec.errors import SpecError
from constructs_lib.testing import Manifests
from tests.cluster.control_plane import free_ports
from tests.cluster.kube import wait_until

KUBEADM = """\
kind: Pod
spec:
  containers:
  - command:
    - kube-scheduler
    image: registry.k8s.io/kube-scheduler:v1.34.0
"""


def synthesized(spec=None, mixins=()):
    return Manifests.of({"charts": {"kubernetes-scheduler": spec or {}}, "mixins": list(mixins)})


def anchor_pod(manifests):
    return manifests.object("DaemonSet", "kubernetes-scheduler-anchor")["spec"]["template"]["spec"]


class Node:
    def __init__(self, root, monkeypatch):
        self.root, self.monkeypatch, self.problem = root, monkeypatch, None
        for name in ("manifests", "files", "source", "certificates", "state"):
            (root / name).mkdir()
        for name in CERTIFICATES:
            (root / "certificates" / name).write_text(f"the {name}")
        self.manifest = root / "manifests/kubernetes-scheduler.yaml"
        monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "2001:db8::1")
        monkeypatch.setenv("KUBERNETES_SERVICE_PORT", "443")
        monkeypatch.setattr(script, "trouble", lambda *_: self.problem)

    def start(self, mixins=(), **spec):
        manifests = synthesized(spec, mixins)
        self.data = manifests.object("ConfigMap", "kubernetes-scheduler-anchor-config")["data"]
        for name, text in self.data.items():
            (self.root / "source" / name).write_text(text)
        env = {each["name"]: each["value"] for each in anchor_pod(manifests)["containers"][0]["env"]}
        self.monkeypatch.setenv("SCHEDULER_IMAGE", env["SCHEDULER_IMAGE"])
        folders = {each.name: str(each) for each in self.root.iterdir()}
        self.settings = json.loads(env["SETTINGS"]) | folders | {"timeout": 0, "period": 0.05}
        self.anchor = script.Anchor(self.settings)
        return self

    def step(self):
        return self.anchor.step(wanted(self.settings, self.data["pod.yaml"], self.data["config.yaml"]))

    def process(self, *arguments):
        """The script as a process. Nothing listens on its port, so no revision becomes healthy."""
        settings = self.settings | {"port": free_ports(1)[0], "timeout": 3600}
        env = os.environ | {"SETTINGS": json.dumps(settings)}
        return subprocess.Popen([sys.executable, "-m", script.__name__, *arguments], env=env)

    @property
    def pod(self):
        return yaml.safe_load(self.manifest.read_text())

    @property
    def folder(self):
        path = self.pod["spec"]["volumes"][0]["hostPath"]["path"]
        return self.root / "files" / path.removeprefix("/etc/kubernetes/scheduler/")

    def scheduler(self):
        """All that the kubelet and the scheduler read."""
        return {each: each.read_text() for each in (*self.manifest.parent.iterdir(), *self.folder.iterdir())}


@pytest.fixture
def node(tmp_path, monkeypatch):
    return Node(tmp_path, monkeypatch)


def test_files_appear_for_root_alone(node):
    assert node.start(profiles=[{"name": "default-scheduler"}, {"name": "b"}]).step() is None
    config = yaml.safe_load((node.folder / "config.yaml").read_text())
    assert [each["schedulerName"] for each in config["profiles"]] == ["default-scheduler", "b"]
    kubeconfig = yaml.safe_load((node.folder / "kubeconfig.yaml").read_text())
    assert kubeconfig["clusters"][0]["cluster"]["server"] == "https://[2001:db8::1]:443"
    assert (node.folder / "tls.key").read_text() == "the tls.key"
    assert {each.stat().st_mode & 0o777 for each in node.scheduler()} == {0o600}


def test_drift_is_repaired(node):
    node.start().step()
    before = node.scheduler()
    (node.folder / "config.yaml").unlink()
    (node.folder / "tls.crt").write_bytes(b"\xff")
    (node.folder / "tls.key").chmod(0o644)
    node.manifest.write_text("")
    node.step()
    assert node.scheduler() == before
    assert (node.folder / "tls.key").stat().st_mode & 0o777 == 0o600


def test_a_new_anchor_touches_nothing(node):
    node.start().step()
    before = {each: each.stat().st_ino for each in node.scheduler()}
    node.start(anchor={"period": 9}).step()
    with node.process() as process:
        wait_until((node.root / "state/lock").exists)
        process.send_signal(signal.SIGTERM)
    assert {each: each.stat().st_ino for each in node.scheduler()} == before


def test_a_renewed_certificate_restarts_the_scheduler_and_the_old_key_goes(node):
    node.start().step()
    old = node.folder
    (node.root / "certificates/tls.key").write_text("renewed")
    node.step()
    assert (node.folder / "tls.key").read_text() == "renewed"
    assert not old.exists()


def test_a_bad_config_is_rolled_back_and_not_tried_again(node):
    node.start().step()
    good = node.scheduler()
    node.problem = "/readyz fails"
    node.start(log_level=9).step()
    assert node.scheduler() == good
    node.problem = None
    node.manifest.unlink()
    assert "last good files are back" in node.step()
    assert node.scheduler() == good


@pytest.mark.parametrize("was_good", [False, True])
def test_an_unhealthy_scheduler_stays_when_there_is_no_better(node, was_good):
    if was_good:
        node.start().step()
    node.problem = "/readyz fails"
    assert [node.start().step(), node.step()] == ["/readyz fails"] * 2
    node.problem = None
    assert node.step() is None


def test_an_anchor_that_is_stopped_during_a_trial_rolls_back(node):
    node.start().step()
    good = node.scheduler()
    with node.start(log_level=9).process() as process:
        wait_until(lambda: "--v=9" in node.manifest.read_text())
        process.send_signal(signal.SIGTERM)
    assert node.scheduler() == good


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("kube-scheduler.yaml", KUBEADM),
        ("old.bak", json.dumps(yaml.safe_load(KUBEADM))),
        ("custom.yaml", "command: [/usr/bin/kube-scheduler, --v=2]"),
        ("kubernetes-scheduler.yaml", "command: [/hyperkube, scheduler]"),
    ],
)
def test_another_scheduler_stops_it_unless_adopted(node, name, text):
    foreign = node.root / "manifests" / name
    foreign.write_text(text)
    with pytest.raises(Stop, match=name):
        node.start().step()
    node.anchor.remove()
    assert {each: each.read_text() for each in foreign.parent.iterdir()} == {foreign: text}

    node.problem = "no answer"
    node.start(anchor={"adopt": True}).step()
    node.step()
    assert {each: each.read_text() for each in foreign.parent.iterdir()} == {foreign: text}

    node.problem = None
    assert node.start(anchor={"adopt": True}).step() is None
    assert list(foreign.parent.iterdir()) == [node.manifest]
    assert (node.root / "files/adopted" / name).read_text() == text


def test_other_static_pods_are_left_alone(node):
    other = node.root / "manifests/kube-apiserver.yaml"
    other.write_text(
        "# image: kube-scheduler comes later\ncommand:\n- kube-apiserver\n- --x=kube-scheduler\n"
    )
    node.start(anchor={"adopt": True}).step()
    node.anchor.remove()
    assert list(other.parent.iterdir()) == [other]


def test_removal_happens_only_on_request_and_the_loop_does_not_undo_it(node):
    assert "lifecycle" not in anchor_pod(synthesized())["containers"][0]
    node.start().step()
    node.manifest.unlink()
    with node.process() as process:
        wait_until(node.manifest.exists)
        assert node.process("remove").wait() == 0
        (node.root / "state/ready").touch()
        wait_until(lambda: not (node.root / "state/ready").exists(), "another turn of the loop")
        process.send_signal(signal.SIGTERM)
    assert [*(node.root / "manifests").iterdir(), *(node.root / "files").iterdir()] == []


def test_a_secret_without_a_key_changes_nothing(node):
    (node.root / "certificates/ca.crt").unlink()
    with pytest.raises(Stop, match=r"no key `ca\.crt`"):
        node.start().step()
    assert not node.manifest.exists()


def test_a_mirror_reaches_the_static_pod(node):
    node.start(mixins=[{"type": "image-mirror", "registry": "mirror.example"}] * 2).step()
    assert node.pod["spec"]["containers"][0]["image"] == "mirror.example/kube-scheduler:v1.34.3"


def test_it_mounts_only_the_folders_that_it_writes():
    paths = {each["hostPath"]["path"] for each in anchor_pod(synthesized())["volumes"] if "hostPath" in each}
    assert paths == {"/etc/kubernetes/manifests", "/etc/kubernetes/scheduler"}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"profiles": [{"name": "packing"}]}, "default-scheduler"),
        ({"config": {"clientConnection": {"kubeconfig": "/x"}}}, "without `kubeconfig`"),
        ({"config": {"delayCacheUntilActive": True}}, "never be ready"),
        ({"anchor": {"files_folder": "/etc/kubernetes/manifests/x"}}, "outside"),
        ({"anchor": {"files_folder": "/"}}, "path of a folder"),
        ({"api_server": "http://192.0.2.1"}, "https"),
    ],
)
def test_refused(spec, message):
    with pytest.raises(SpecError, match=message):
        synthesized(spec)
