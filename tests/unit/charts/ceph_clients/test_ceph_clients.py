import json

import pytest
from cdk8s import App

from constructs_lib import Ceph, CephClients, CephClientsSpec, Cinder, Cloud, InRook, Nova, SpecError
from constructs_lib.charts.ceph_clients.scripts.sync import mon_host
from constructs_lib.k8s.components import Replicated
from constructs_lib.testing import Manifests
from tests.sites import build

EXTERNAL = {"mon_hosts": ["192.0.2.1"], "admin_key": {"secret": "ceph-admin"}}
CHARTS = {"cinder": {}, "glance": {"stores": {"rbd": {"type": "rbd"}}}, "nova": {"compute": {"rbd": {}}}}


def site(ceph, charts=CHARTS):
    return {"cloud": {"ceph": ceph}, "charts": charts}


def test_one_setting_declares_pools_and_clients_in_rooks_namespace():
    manifests = Manifests.of(site({"rook": {"namespace": "ceph"}, "pools": {"vms": {"replicas": 2}}}))
    sizes = {
        each["metadata"]["name"]: each["spec"]["replicated"]["size"]
        for each in manifests.objects("CephBlockPool")
    }
    assert sizes == {"cinder.volumes": 3, "cinder.backups": 3, "glance.images": 3, "vms": 2}
    caps = manifests.object("CephClient", "cinder", namespace="ceph")["spec"]["caps"]
    assert caps["mon"] == "profile rbd"
    assert caps["osd"] == (
        "profile rbd pool=cinder.volumes, profile rbd-read-only pool=glance.images, profile rbd pool=vms"
    )


@pytest.mark.parametrize("ceph", [{"rook": {}}, EXTERNAL])
def test_the_site_makes_every_key_that_a_service_reads(ceph):
    manifests = Manifests.of(site(ceph))
    assert manifests.findings() == []
    assert not [
        each for each in manifests.prerequisites() if each.ref.name.startswith(("ceph-client", "ceph-etc"))
    ]


def test_pools_in_another_namespace_than_the_cluster_are_reported():
    charts = {"rook": {"clusters": [{"namespace": "ceph"}]}}
    assert [each.rule for each in Manifests.of(site({"rook": {}}, charts)).findings()] == ["no-ceph-cluster"]
    assert Manifests.of(site({"rook": {"namespace": "ceph"}}, charts)).findings() == []


def test_only_the_job_gets_the_admin_key():
    holders = [each for each in Manifests.of(site(EXTERNAL)) if "ceph-admin" in json.dumps(each)]
    assert [(each["kind"], each["metadata"]["name"][:19]) for each in holders] == [
        ("Job", "ceph-clients-set-up")
    ]


def test_without_either_setting_nothing_is_added():
    assert "ceph-clients" not in build(site({"mon_hosts": ["192.0.2.1"]}))


def test_a_new_pool_restarts_no_service():
    before, after = (build(site({"rook": {}, "pools": pools})) for pools in ({}, {"more": {}}))
    assert {name for name in before if before[name] != after[name]} == {"ceph-clients"}


def test_an_app_gets_the_chart_once_unless_it_has_its_own():
    cloud = Cloud(ceph=Ceph(rook=InRook()))
    app = App()
    Cinder(app, "cinder", cloud=cloud)
    Nova(app, "nova", cloud=cloud)
    same = Manifests.of(site({"rook": {}}, {"cinder": {}, "nova": {}}))
    assert sorted(json.dumps(each, sort_keys=True) for each in Manifests.of(app)) == sorted(
        json.dumps(each, sort_keys=True) for each in same
    )
    app = App()
    CephClients(app, "mine", CephClientsSpec(sync=Replicated(replicas=1)), cloud=cloud)
    Cinder(app, "cinder", cloud=cloud)
    deployments = [
        each for each in Manifests.of(app).objects("Deployment") if "sync" in each["metadata"]["name"]
    ]
    assert [each["spec"]["replicas"] for each in deployments] == [1]


@pytest.mark.parametrize(
    ("ceph", "charts", "message"),
    [
        ({"rook": {}}, {"cinder": {"backends": {"a": {"type": "rbd", "pool": "ssd"}}}}, "add `ssd: "),
        ({"rook": {}}, {"nova": {"compute": {"rbd": {"pool": "glance.images"}}}}, "may not write"),
        ({"rook": {}, "pools": {"vms": None}}, CHARTS, "pool `vms`"),
        ({"rook": {}, "pools": {"vms": {"clients": ["admin"]}}}, CHARTS, "key of `admin`"),
        ({"rook": {}, "pools": {"Fast_1": {}}}, CHARTS, "lower-case"),
        ({"rook": {}, "keys": {"cinder": {"secret": "mine"}}}, CHARTS, "made by the site"),
        ({"rook": {}, **EXTERNAL}, CHARTS, "contradicts `rook`"),
        ({"pools": {"a": {}}}, CHARTS, "only `rook` or `admin_key`"),
        ({}, {"ceph-clients": {}}, "nothing to do"),
    ],
)
def test_refused(ceph, charts, message):
    with pytest.raises(SpecError, match=message):
        build(site(ceph, charts))


def test_monitors_in_either_family_and_protocol():
    assert mon_host("b=[2001:db8::2]:3300,a=192.0.2.1:6789") == (
        "[v2:192.0.2.1:3300,v1:192.0.2.1:6789],[v2:[2001:db8::2]:3300]"
    )
