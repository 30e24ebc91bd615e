import base64
import hashlib

import pytest

from constructs_lib import SpecError
from constructs_lib.charts.keystone.scripts.key_setup import NULL_KEY, Stored, fault
from constructs_lib.testing import Manifests

LDAP = {"url": "ldap://ldap.example.org", "suffix": "dc=example,dc=org"}


def keystone(cloud={}, **spec):
    return Manifests.of({"cloud": cloud, "charts": {"keystone": spec}})


def rotating(schedule, **token):
    return keystone(fernet_rotate={"schedule": schedule}, conf={"token": token})


@pytest.mark.parametrize(
    ("schedule", "token", "keys"),
    [
        (None, {}, 7),
        ("0 */6 * * *", {"expiration": 86400}, 14),
        ("0 */6 * * *", {"expiration": "86400", "allow_expired_window": 0}, 6),
        # The shortest gap counts: from 21:00 to midnight.
        ("0 */7 * * *", {"expiration": 10800, "allow_expired_window": 0}, 3),
        ("15,45 1-3 * * *", {"allow_expired_window": 0}, 4),
        ("0 2/10 * * *", {"expiration": 14401, "allow_expired_window": 0}, 4),
        ("@hourly", {}, 51),
        ("0 0 * * SUN", {}, 5),
    ],
)
def test_there_are_keys_enough_for_every_live_token(schedule, token, keys):
    conf = rotating(schedule, **token).workload("keystone-fernet-rotate").conf
    assert conf["fernet_tokens"]["max_active_keys"] == str(keys)


def test_the_apis_own_expiration_counts_too():
    manifests = keystone(api={"conf": {"token": {"expiration": 86400}}})
    assert manifests.workload("keystone-fernet-rotate").conf["fernet_tokens"]["max_active_keys"] == "8"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"conf": {"fernet_tokens": {"max_active_keys": 3}}}, "max_active_keys: 3 would drop .* at least 7"),
        ({"conf": {"token": {"expiration": {"secret": "x"}}}}, "expiration: must be a whole number"),
        ({"fernet_rotate": {"schedule": "* * * * *"}}, "schedule: runs 60 s apart"),
        ({"fernet_rotate": {"schedule": "0 24 * * *"}}, "`24` is not a cron field"),
        ({"fernet_rotate": {"schedule": "*/0 * * * *"}}, "is not a cron field"),
        ({"domains": [{"name": "a"}, {"name": "A"}]}, "already used"),
        ({"domains": [{"name": "default", "ldap": LDAP}]}, "holds the admin"),
        ({"domains": [{"name": "a", "ldap": LDAP | {"user": "cn=x"}}]}, "both `user` and `password`"),
        ({"domains": [{"name": "a", "conf": {"ldap": {"page_size": 5}}}]}, "needs `ldap`"),
        (
            {"domains": [{"name": "a", "ldap": LDAP, "conf": {"ldap": {"password": "x"}}}]},
            r"domains\[0\].conf.ldap.password: a password cannot be written",
        ),
        ({"cloud": {"keystone": {"url": "https://id.example.org/v3"}}}, "external Keystone"),
    ],
)
def test_contradictions_are_refused(spec, message):
    with pytest.raises(SpecError, match=message):
        keystone(**spec)


def test_only_a_password_that_the_site_does_not_name_is_generated():
    def generated(cloud):
        return keystone(cloud).workload("keystone-credentials").settings["secrets"]

    assert "keystone-admin-password" in generated({})
    assert list(generated({"keystone": {"admin_password": {"secret": "mine"}}})) == [
        "keystone-database-password"
    ]


def test_each_rotation_can_touch_only_its_own_keys():
    manifests = keystone()
    for own, other in (("fernet", "credential"), ("credential", "fernet")):
        job = manifests.workload(f"keystone-{own}-rotate")
        assert job.can("update", "secrets", name=f"keystone-{own}-keys")
        assert not job.can("update", "secrets", name=f"keystone-{other}-keys")
    assert "database" not in manifests.workload("keystone-fernet-rotate").conf
    assert not manifests.workload("keystone-api").can("get", "secrets", name="keystone-fernet-keys")


def hashes(*keys):
    return {hashlib.sha1(key).hexdigest() for key in keys}


KEYS = {"0": base64.b64encode(b"staged").decode(), "1": base64.b64encode(b"primary").decode()}


@pytest.mark.parametrize(
    ("kind", "data", "stored", "expected"),
    [
        ("credential", {}, Stored(0, set()), ""),
        ("credential", {}, Stored(1, set()), "is missing"),
        ("fernet", {}, Stored(1, set()), "is missing"),
        ("credential", KEYS, Stored(1, hashes(b"primary", b"long gone")), ""),
        ("credential", KEYS, Stored(1, hashes(NULL_KEY)), ""),
        ("credential", KEYS, Stored(1, hashes(b"another cloud's")), "has none"),
        ("fernet", KEYS, Stored(1, hashes(b"a credential key")), ""),
    ],
)
def test_keys_must_fit_a_database_that_is_in_use(kind, data, stored, expected):
    assert " ".join(fault(kind, data, stored).split()[:2]) == expected
