import pytest

from constructs_lib import SpecError
from constructs_lib.testing import Manifests

MANAGED = {"mon_hosts": ["192.0.2.1"], "admin_key": {"secret": "ceph-admin"}}


def site(ceph={}, **settings):
    return Manifests.of({"cloud": {"ceph": ceph}, "charts": {"ceph-rgw": settings}})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"conf": {"rgw_keystone_admin_password": "hunter2"}}, "name a Secret"),
        ({"conf": {"key": "hunter2"}}, "comes from `cloud.ceph`"),
        ({"data_pool": {"replicas": 2}}, "data_pool: only `cloud.ceph.admin_key`"),
        ({"keystone": None, "smoke_test": {}}, "needs `keystone`"),
    ],
)
def test_mistakes_are_errors(settings, message):
    with pytest.raises(SpecError, match=message) as error:
        site(**settings)
    assert "hunter2" not in str(error.value)


def test_on_rook_the_site_must_name_the_key():
    with pytest.raises(SpecError, match=r"name its Secret in `cloud\.ceph\.keys\.rgw`"):
        site({"rook": {}})
    gateway = site({"rook": {}, "keys": {"rgw": {"secret": "mine"}}}).workload("ceph-rgw")
    assert "mine" in {each.name for each in gateway.references}


def test_only_the_storage_job_holds_the_admin_key():
    workloads = site(MANAGED).workloads(chart="ceph-rgw")
    assert [each.name for each in workloads if "ceph-admin" in str(each.manifest)] == [
        "ceph-rgw-storage-init"
    ]


def test_a_client_that_the_site_names_is_left_alone():
    job = site(MANAGED | {"keys": {"rgw": {"secret": "mine"}}}).workload("ceph-rgw-storage-init")
    assert not job.settings["clients"]
    assert not job.can("get", "secrets")


def test_without_keystone_nothing_mentions_it():
    workloads = site(keystone=None).workloads(chart="ceph-rgw")
    assert {each.name for each in workloads} == {"ceph-rgw", "ceph-rgw-s3-admin"}
    assert "keystone" not in str([each.manifest for each in workloads])
