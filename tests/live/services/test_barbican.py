import pytest

from constructs_lib.openstack.scripts.key import fernet_key
from tests.live.openstack.cloud import NAMESPACE

KEY = "barbican-encryption-key"


@pytest.fixture(scope="module")
def barbican(running, member):
    with running(barbican={"worker": {}, "smoke_test": {}}):
        yield member().key_manager


@pytest.fixture(scope="module")
def stored(barbican):
    return barbican.create_secret(payload="open sesame", payload_content_type="text/plain").secret_id


def test_a_secret_is_stored_and_fetched(barbican, stored):
    assert barbican.get_secret(stored).payload == "open sesame"


def test_the_worker_fills_an_order(cloud, barbican):
    meta = {"algorithm": "aes", "bit_length": 256, "payload_content_type": "application/octet-stream"}
    order = barbican.create_order(type="key", meta=meta).order_id
    cloud.cluster.wait_until(lambda: barbican.get_order(order).status == "ACTIVE", "the order")
    assert order in cloud.cluster.logs("barbican-worker")


def test_a_lost_key_is_not_replaced(cloud, stored):
    key = cloud.secret(KEY)
    cloud.kube.delete("Secret", KEY, NAMESPACE)
    cloud.kube.kubectl("delete", "job", "-n", NAMESPACE, "-l", "cdk8s-openstack.io/job=barbican-key-setup")
    cloud.apply(wait=False)

    refusal = f"the Secret {KEY} is missing, but the table kek_data holds data"
    cloud.cluster.wait_until(lambda: refusal in cloud.cluster.logs("barbican-key-setup"), "the refusal")
    assert cloud.kube.get("Secret", KEY, NAMESPACE) is None

    cloud.put_secret(KEY, **key)
    cloud.cluster.wait_ready(NAMESPACE)
    assert cloud.secret(KEY) == key


def test_an_old_key_still_decrypts(cloud, barbican, stored):
    cloud.put_secret("newer", key=fernet_key())
    cloud.site["charts"]["barbican"] = {
        "encryption_key": {"secret": "newer", "key": "key"},
        "old_encryption_keys": [{"secret": KEY, "key": "key"}],
    }
    cloud.apply()
    assert barbican.get_secret(stored).payload == "open sesame"
