from app import app

from constructs_lib.testing import Manifests

manifests = Manifests.of(app)


def test_the_checks_find_nothing() -> None:
    assert manifests.findings() == []


def test_every_pod_may_run_on_the_dedicated_nodes() -> None:
    assert [each for each in manifests.workloads() if not each.tolerates("dedicated")] == []


def test_the_scheduler() -> None:
    scheduler = manifests.workload("nova-scheduler")
    assert scheduler.replicas == 3
    assert not scheduler.can("delete", "pods")
