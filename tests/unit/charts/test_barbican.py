import pytest

from constructs_lib.testing import Manifests


def barbican(**spec):
    return Manifests.of({"charts": {"barbican": spec}})


def test_the_job_can_create_the_key_but_not_read_or_replace_it():
    job = barbican().workload("barbican-key-setup")
    assert job.can("create", "secrets")
    for verb in ("get", "list", "update", "patch", "delete"):
        assert not job.can(verb, "secrets", name="barbican-encryption-key")


def test_the_unguarded_job_does_not_create_the_key():
    assert "barbican-encryption-key" not in barbican().workload("barbican-credentials").settings["secrets"]


def test_a_key_of_ones_own_needs_no_job():
    manifests = barbican(encryption_key={"secret": "mine"})
    assert "barbican-key-setup" not in manifests
    assert "mine" in {each.name for each in manifests.workload("barbican-api").references}


@pytest.mark.parametrize(("worker", "queued"), [(None, False), ({"enabled": False}, False), ({}, True)])
def test_orders_are_queued_only_when_a_worker_takes_them(worker, queued):
    api = barbican(worker=worker).workload("barbican-api")
    assert ("queue" in api.conf) == api.waits_for("rabbitmq-standalone") == queued


@pytest.mark.parametrize(
    "name", ["nova-api-osapi", "nova-compute-default", "cinder-api", "cinder-volume", "glance-api"]
)
def test_one_setting_points_its_clients_at_it(name):
    charts = {"nova": {}, "cinder": {}, "glance": {}}
    assert "barbican" not in Manifests.of({"charts": charts}).workload(name).conf
    conf = Manifests.of({"cloud": {"barbican": True, "region": "west"}, "charts": charts}).workload(name).conf
    assert conf["key_manager"]["backend"] == "barbican"
    assert conf["barbican"]["barbican_region_name"] == "west"
