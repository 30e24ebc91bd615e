import pytest

from constructs_lib import SpecError
from constructs_lib.testing import Manifests


def heat(cloud=None, **spec):
    return Manifests.of({"cloud": cloud or {}, "charts": {"heat": spec}})


def secrets_of(workload):
    return {each.name for each in workload.references if each.kind == "Secret"}


def test_only_the_engine_gets_the_database_the_key_and_the_two_users():
    own = {
        f"heat-{each}"
        for each in ("database-password", "encryption-key", "domain-password", "trustee-password")
    }
    manifests = heat()
    assert own <= secrets_of(manifests.workload("heat-engine"))
    for name in ("heat-api", "heat-cfn"):
        assert not own & secrets_of(manifests.workload(name))


def test_the_engine_names_the_users_that_the_jobs_create():
    manifests = heat(domain_user={"domain": "stacks", "user": "boss"}, trusts={"user": "agent"})
    conf = manifests.workload("heat-engine").conf
    domain, trustee = (manifests.workload(f"heat-{each}").settings for each in ("domain-user", "trusts"))
    assert (conf["DEFAULT"]["stack_user_domain_name"], conf["DEFAULT"]["stack_domain_admin"]) == (
        "stacks",
        "boss",
    )
    assert (domain["domain"], domain["user"]) == ("stacks", "boss")
    assert conf["trustee"]["username"] == trustee["user"] == "agent"
    assert trustee["roles"] == {}


def test_no_job_replaces_the_password_of_another_user():
    with pytest.raises(SpecError, match=r"domain_user\.user: `admin` is the admin"):
        heat(domain_user={"user": "admin", "domain": "default"})
    with pytest.raises(SpecError, match=r"trusts\.user: `heat` is .* heat's own user"):
        heat(trusts={"user": "heat"})
    assert "heat-trusts" in heat(trusts={"user": "heat", "password": {"secret": "heat-keystone-password"}})


def test_stacks_are_purged_only_on_request():
    assert "heat-purge-deleted" not in heat()
    purge = heat(purge={"after_days": 7}).workload("heat-purge-deleted")
    assert purge.containers[0]["command"] == ["heat-manage", "purge_deleted", "7"]


def test_both_apis_are_published():
    services = heat({"domain": "example.org"}).workload("heat-ks-endpoints").settings["services"]
    assert {each["type"]: each["urls"]["public"] for each in services} == {
        "orchestration": "https://heat.example.org/v1/%(project_id)s",
        "cloudformation": "https://cloudformation.example.org/v1",
    }
