"""The order of an upgrade, with shell commands in the place of a service's."""

import pytest

from constructs_lib.k8s.scripts.program import Stop
from constructs_lib.k8s.scripts.rolled_out import is_done
from constructs_lib.openstack.scripts import schema
from constructs_lib.testing import Manifests

RESULT = "echo Upgrade Check Results; exit"


@pytest.fixture
def upgrade(monkeypatch, tmp_path):
    """Gives what ran, in order, the image on record afterwards, and why it stopped."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(schema, "namespaced", str)

    def run(before, check, sync="true"):
        record = {"data": {"image": before}} if before else {}
        monkeypatch.setattr(schema, "call", lambda _, __, body={}: record.update(body) or record)
        settings = {
            "record": "x-schema",
            "image": "new",
            "check": ["sh", "-c", f"echo check >> ran; {check}"] if check else [],
            "steps": [["sh", "-c", f"echo sync >> ran; {sync}"]],
        }
        reason = ""
        try:
            schema.main(settings)
        except Stop as stop:
            reason = str(stop)
        return (tmp_path / "ran").read_text().split(), record["data"]["image"], reason

    return run


@pytest.mark.parametrize(
    ("before", "check", "ran"),
    [
        (None, f"{RESULT} 2", ["sync"]),
        ("new", f"{RESULT} 2", ["sync"]),
        ("old", None, ["sync"]),
        ("old", f"{RESULT} 0", ["check", "sync"]),
        ("old", f"{RESULT} 1", ["check", "sync"]),
        ("old", f"grep -q sync ran || exit 255; {RESULT} 0", ["check", "sync", "check"]),
    ],
)
def test_only_an_upgrade_is_checked(upgrade, before, check, ran):
    assert upgrade(before, check) == (ran, "new", "")


@pytest.mark.parametrize(
    ("check", "sync", "ran", "reason"),
    [
        (f"{RESULT} 2", "true", ["check"], "the schema is unchanged"),
        ("exit 1", "true", ["check", "sync", "check"], "failed on the new schema"),
        ("exit 255", "echo Can\\'t locate revision; exit 1", ["check", "sync"], "schema is newer"),
        (f"{RESULT} 0", "exit 3", ["check", "sync"], "exited with 3"),
    ],
)
def test_a_failed_upgrade_stops_and_is_not_recorded(upgrade, check, sync, ran, reason):
    *outcome, said = upgrade("old", check, sync)
    assert outcome == [ran, "old"]
    assert reason in said


def test_a_chart_can_have_a_release_of_its_own_and_skip_the_check():
    site = {"charts": {"placement": {"release": "2026.2", "upgrade_check": False}, "keystone": {}}}
    placement, keystone = (Manifests.of(site).workload(f"{name}-db-sync").settings for name in site["charts"])
    assert (placement["check"], keystone["check"]) == ([], ["keystone-status", "upgrade", "check"])
    assert ":2026.2-" in placement["image"]
    assert ":2026.1-" in keystone["image"]


@pytest.mark.parametrize(
    ("version", "status", "done"),
    [
        ("new", {}, True),
        ("old", {}, False),
        ("new", {"observedGeneration": 1}, False),
        ("new", {"replicas": 3}, False),
        ("new", {"updatedReplicas": 1}, False),
        ("new", {"readyReplicas": 1}, False),
    ],
)
def test_a_deployment_is_rolled_out_when_it_has_only_new_and_ready_pods(version, status, done):
    deployment = {
        "metadata": {"labels": {"version": version}, "generation": 2},
        "spec": {"replicas": 2},
        "status": {"observedGeneration": 2, "replicas": 2, "updatedReplicas": 2, "readyReplicas": 2} | status,
    }
    assert is_done("deployments", deployment, {"version": "new"}) == done
