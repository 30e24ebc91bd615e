import json

import pytest

from constructs_lib.k8s.scripts.program import Stop
from constructs_lib.openstack.scripts.configure import text_of
from constructs_lib.testing import Manifests

PODS = ("gnocchi-api", "gnocchi-metricd", "gnocchi-statsd", "gnocchi-db-sync")


def gnocchi(cloud=None, **spec):
    return Manifests.of({"cloud": cloud or {}, "charts": {"gnocchi": spec}})


@pytest.mark.parametrize("name", PODS)
def test_measures_are_in_ceph_by_default(name):
    pod = gnocchi().workload(name)
    assert (pod.conf["storage"]["driver"], pod.conf["storage"]["ceph_pool"]) == ("ceph", "gnocchi.metrics")
    assert "ceph-client-gnocchi" in {each.name for each in pod.references}


@pytest.mark.parametrize("name", PODS)
def test_files_are_on_one_volume_that_all_can_mount(name):
    manifests = gnocchi(storage={"type": "file"})
    assert manifests.object("PersistentVolumeClaim", "gnocchi-measures")["spec"]["accessModes"] == [
        "ReadWriteMany"
    ]
    assert "gnocchi-measures" in {each.name for each in manifests.workload(name).references}


def test_statsds_service_reaches_it_alone_through_a_network_policy():
    manifests = gnocchi({"network_policies": {"node_networks": ["192.0.2.0/24"]}})
    assert [each.name for each in manifests.behind("gnocchi-statsd")] == ["gnocchi-statsd"]
    rules = manifests.object("NetworkPolicy", "gnocchi-statsd")["spec"]["ingress"]
    assert rules == [{"ports": [{"port": 8125, "protocol": "UDP"}]}]


@pytest.mark.parametrize("character", "/?#[]é")
def test_a_password_that_tooz_would_misread_stops_the_pod(monkeypatch, character):
    recipe = json.loads(gnocchi().object("ConfigMap", "gnocchi-metricd-config")["data"]["late.json"])
    _, password, _ = recipe["options"]["DEFAULT"]["coordination_url"]
    monkeypatch.setenv(password["env"], "p@ss w:%")
    assert text_of(password) == "p@ss w:%"
    monkeypatch.setenv(password["env"], f"pass{character}")
    with pytest.raises(Stop) as stop:
        text_of(password)
    assert repr(character) in str(stop.value)


def test_measures_are_deleted_only_on_request():
    assert "gnocchi-resources-cleaner" not in gnocchi()
    assert gnocchi(resource_cleaner={}).workload("gnocchi-resources-cleaner").settings == {"days": 90}
