"""keystone and placement alone, on Secrets that existed before and are full of punctuation."""

import base64
import os
import socket

import openstack
import pytest

from constructs_lib.k8s.names import GENERATED, JOB
from tests.live.openstack.cloud import NAMESPACE, running_cloud
from tests.live.openstack.directory import BIND_DN, PORT, SUFFIX, directory
from tests.live.openstack.leaks import leaks, punctuated
from tests.live.openstack.procedures import store_password

PASSWORDS = ("root", "admin", "keystone-db", "placement-db", "placement-user", "ldap")
EARLIER_KEYS = {name: base64.urlsafe_b64encode(os.urandom(32)).decode() for name in ("0", "41", "42")}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    charts = {
        "keystone": {"database": {"password": {"secret": "keystone-db"}}, "smoke_test": {}},
        "placement": {
            "database": {"password": {"secret": "placement-db"}},
            "keystone": {"password": {"secret": "placement-user"}},
            "smoke_test": {},
        },
    }
    cloud = {
        "database": {"admin_password": {"secret": "root"}},
        "keystone": {"admin_password": {"secret": "admin"}},
    }
    secrets = {name: {"password": punctuated(name)} for name in PASSWORDS}
    # As OpenStack-Helm leaves them: one filled, and one that its Job has not filled yet.
    secrets |= {"keystone-fernet-keys": EARLIER_KEYS, "keystone-credential-keys": {}}
    folder = tmp_path_factory.mktemp("keystone")
    with running_cloud(folder, charts, cloud=cloud, secrets=secrets, apply=False) as running:
        address = running.cluster.network.gateway
        with directory(tmp_path_factory.mktemp("ldap"), address, punctuated("ldap"), "ada", "engine") as ca:
            ldap = {"url": f"ldap://{address}:{PORT}", "suffix": SUFFIX, "ca": ca}
            ldap |= {"user": BIND_DN, "password": {"secret": "ldap"}}
            running.site["charts"]["keystone"]["domains"] = [{"name": "corp", "ldap": ldap}, {"name": "own"}]
            running.apply()
            yield running


def rotate(small, kind):
    """Rotate, and wait until the API has the new keys."""
    small.run_cron_job(f"keystone-{kind}-rotate")
    keys = small.secret(f"keystone-{kind}-keys")
    small.cluster.wait_until(
        lambda: small.cluster.exec("keystone-api", "cat", f"/opt/keys/{kind}/0").stdout == keys["0"],
        "the keys",
    )
    return keys


def forget_cached(small):
    with socket.create_connection(("memcached.openstack.svc.cluster.local", 11211)) as memcached:
        memcached.sendall(b"flush_all\r\n")
        assert memcached.recv(4) == b"OK\r\n"


def accepts(small, token):
    """By its key, not from memory."""
    forget_cached(small)
    return small.accepts(token)


def run_again(small, job):
    small.kube.kubectl("delete", "job", f"--selector={JOB}={job}", f"--namespace={NAMESPACE}")
    small.apply(wait=False)


def wait_for_log(small, pod, text):
    small.cluster.wait_until(lambda: text in small.cluster.logs(pod), repr(text))


def test_it_comes_up_on_existing_secrets_and_keeps_their_keys(small):
    assert not small.cluster.crashes()
    assert list(small.connect("admin-internal").placement.resource_providers()) == []
    assert small.secret("keystone-fernet-keys") == EARLIER_KEYS
    assert GENERATED in small.kube.get("Secret", "keystone-fernet-keys", NAMESPACE)["metadata"]["labels"]


def test_a_user_of_an_ldap_domain_logs_in(small):
    sdk = small.connect()
    assert {"corp", "own"} <= {each.name for each in sdk.identity.domains()}
    login = {"auth_url": sdk.auth["auth_url"], "username": "ada", "user_domain_name": "corp"}
    assert small.accepts(openstack.connection.Connection(auth=login | {"password": "engine"}).auth_token)
    with pytest.raises(Exception, match="HTTP 401"):
        openstack.connection.Connection(auth=login | {"password": "wrong"}).session.get_token()


def test_a_token_outlives_a_rotation(small):
    token = small.connect().auth_token
    assert sorted(rotate(small, "fernet")) == ["0", "41", "42", "43"]
    assert accepts(small, token)
    assert accepts(small, small.connect().auth_token)
    # The proof that the test can fail: without its key, the token is refused.
    small.kube.patch("Secret", "keystone-fernet-keys", NAMESPACE, {"data": {"42": None}})
    small.cluster.wait_until(lambda: not accepts(small, token), "the token to be refused")


def test_credentials_outlive_rotations_and_their_keys_are_never_replaced(small):
    sdk, name = small.connect(), "keystone-credential-keys"
    stored = sdk.identity.create_credential(type="cert", blob="kept", user_id=sdk.current_user_id)
    rotate(small, "credential")
    keys = rotate(small, "credential")
    assert sorted(keys) == ["0", "2", "3"]

    small.kube.delete("Secret", name, NAMESPACE)
    run_again(small, "keystone-key-setup")
    wait_for_log(small, "keystone-key-setup", f"Secret {name} is missing or empty")
    assert small.kube.get("Secret", name, NAMESPACE) is None
    small.put_secret(name, **keys)
    small.cluster.wait_ready(NAMESPACE)
    forget_cached(small)
    assert sdk.identity.get_credential(stored.id).blob == "kept"


def test_rotating_the_admins_password_rewrites_clouds_yaml(small):
    token = small.connect().auth_token
    store_password(small, "admin", "keystone-bootstrap", punctuated("next"))
    small.apply()
    assert small.connect().auth["password"] == punctuated("next")
    assert not small.accepts(token)


def test_a_failed_upgrade_check_holds_the_upgrade_back_until_it_is_mended(small):
    provider = small.connect().placement.create_resource_provider(name="host")
    before = [
        pod["metadata"]["uid"] for pod in small.cluster.pods(NAMESPACE, "application=placement,component=api")
    ]
    small.sql("ALTER TABLE placement.resource_providers MODIFY root_provider_id INT NULL")
    small.sql("UPDATE placement.resource_providers SET root_provider_id = NULL")
    image = small.site["charts"]["placement"]["image"] = "registry.example.org/placement:next"
    small.apply(wait=False)
    wait_for_log(small, "placement-db-sync", "the upgrade check failed, so the schema is unchanged")
    checks = [
        run for run in small.cluster.runs if run.image == image and run.container.startswith("placement")
    ]
    assert {run.container for run in checks} == {"placement-db-sync"}
    assert not any("db sync" in run.log for run in checks)

    small.sql("UPDATE placement.resource_providers SET root_provider_id = id")
    small.cluster.wait_ready(NAMESPACE)
    (pod,) = small.cluster.pods(NAMESPACE, "application=placement,component=api")
    assert pod["metadata"]["uid"] not in before
    assert small.connect().placement.get_resource_provider(provider.id).name == "host"


def test_no_password_shows_in_a_log_or_on_a_command_line(small):
    assert not leaks(small)
