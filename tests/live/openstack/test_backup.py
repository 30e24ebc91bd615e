"""The shared cloud loses its Secrets, its database and its queue, and comes back from a backup."""

import json

from tests.live.backing.backups import hand_over_key, new_key, opened, saved_name, wait_for_restore
from tests.live.openstack.cloud import NAMESPACE
from tests.live.openstack.servers import assert_works

KEYS = "keystone-credential-keys"


def lose_everything(cloud):
    """But for the volumes of the backups and the images, and the compute host's disk."""
    for secret in cloud.kube.list("Secret", NAMESPACE):
        cloud.kube.delete("Secret", secret["metadata"]["name"], NAMESPACE)
    for claim in ("mariadb-standalone", "rabbitmq-standalone"):
        cloud.kube.delete("PersistentVolumeClaim", claim, NAMESPACE)
        cloud.cluster.wait_until(
            lambda claim=claim: not cloud.kube.get("PersistentVolumeClaim", claim, NAMESPACE)
        )


def test_a_backup_brings_back_the_server_and_a_stored_credential(cloud, server, tmp_path):
    sdk, charts = cloud.connect(), cloud.site["charts"]
    credential = sdk.identity.create_credential(user_id=sdk.current_user_id, type="cert", blob="kept")
    backup = {"recipients": [new_key(tmp_path)]}

    def apply(wanted, **options):
        cloud.site["charts"] = wanted
        try:
            cloud.apply(**options)
        finally:
            cloud.site["charts"] = charts

    apply(charts | {"backup": backup})
    name = saved_name(cloud.run_cron_job("backup"))
    apply({"backup": backup})
    cloud.cluster.wait_until(lambda: not cloud.kube.list("Pod", NAMESPACE), "every pod to go")
    lose_everything(cloud)

    hand_over_key(tmp_path, cloud.kube)
    apply({"mariadb": {}, "backup": backup | {"restore": {"file": name}}})
    wait_for_restore(tmp_path, cloud.kube)

    cloud.kube.delete("Secret", KEYS, NAMESPACE)
    refusal = f"Secret {KEYS} is missing"
    earlier = cloud.cluster.logs("keystone-key-setup").count(refusal)
    cloud.apply(wait=False)
    cloud.cluster.wait_until(
        lambda: cloud.cluster.logs("keystone-key-setup").count(refusal) > earlier, refusal
    )
    assert not cloud.kube.get("Secret", KEYS, NAMESPACE)

    files = opened(tmp_path, (cloud.cluster.claim_folder("backups", NAMESPACE) / name).read_bytes())
    (keys,) = [
        each for each in json.loads(files["secrets.json"])["items"] if each["metadata"]["name"] == KEYS
    ]
    cloud.kube.create(keys | {"metadata": keys["metadata"] | {"namespace": NAMESPACE}})
    cloud.cluster.wait_ready(NAMESPACE, 1200)

    assert cloud.connect().identity.get_credential(credential.id).blob == "kept"
    assert_works(cloud, server)
