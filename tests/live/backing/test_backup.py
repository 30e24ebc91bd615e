"""Backups to a volume, and each way in which a restore can go, with MariaDB alone."""

import gzip
import json
import shutil
import subprocess

import pytest

from tests.live.backing.backups import hand_over_key, new_key, opened, saved_name
from tests.live.openstack.cloud import NAMESPACE, RunningCloud
from tests.live.runner.cluster import Cluster

ROWS = [["1", "00FF27", "C3A9F09F9880"]]
READ = "SELECT id, HEX(bytes), HEX(words) FROM `odd name`.t"
GENERATED, BY_HAND = "nova-cache-key", "barbican-encryption-key"
LABEL = {"cdk8s-openstack.io/generated": "nova"}
OLD = [f"openstack-2020010{day}T000000Z.tar.age" for day in (1, 2)]
NOT_OURS = ["notes.txt", "other-20200101T000000Z.tar.age"]


def start(cluster, recipient, **settings):
    """The server asks for TLS. The backup to S3, in test_ceph_rgw.py, goes without."""
    cluster.add_node("control", {"openstack-control-plane": "enabled"})
    charts = {"mariadb": {}, "backup": {"recipients": [recipient], **settings}}
    cloud = RunningCloud(cluster, {"cloud": {"database": {"tls": {"secret": "tls"}}}, "charts": charts})
    request = "openssl req -x509 -newkey rsa:2048 -noenc -keyout key -out crt -subj /CN=test -addext"
    name = "subjectAltName=DNS:mariadb.openstack.svc.cluster.local"
    subprocess.run([*request.split(), name], cwd=cluster.folder, check=True, capture_output=True)
    key, certificate = ((cluster.folder / each).read_text() for each in ("key", "crt"))
    cluster.kube.add_namespace(NAMESPACE)
    cloud.put_secret("tls", **{"tls.key": key, "tls.crt": certificate, "ca.crt": certificate})
    cloud.apply()
    return cloud


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    return folder, new_key(folder)


@pytest.fixture(scope="module")
def made(tmp_path_factory, keys):
    """The volume after a backup, and that backup's name."""
    with Cluster(tmp_path_factory.mktemp("first")) as cluster:
        cloud = start(cluster, keys[1], keep=2, secrets=["named"])
        cloud.sql(
            "CREATE DATABASE `odd name`; USE `odd name`;"
            "CREATE TABLE t (id INT PRIMARY KEY, bytes BLOB, words TEXT);"
            "INSERT INTO t VALUES (1, X'00FF27', _utf8mb4 X'C3A9F09F9880')"
        )
        for name in (GENERATED, BY_HAND, "named", "unrelated"):
            cloud.put_secret(name, password=f"value of {name}")
        cloud.kube.patch("Secret", GENERATED, NAMESPACE, {"metadata": {"labels": LABEL}})
        volume = cluster.claim_folder("backups", NAMESPACE)
        for name in (*OLD, *NOT_OURS):
            (volume / name).write_text("earlier")
        name = saved_name(cloud.run_cron_job("backup"))
        seen = cluster.logs() + str(cluster.command_lines)
        assert cloud.secret("mariadb-root-password")["password"] not in seen
    return volume, name


@pytest.fixture(scope="module")
def empty(tmp_path_factory, keys, made):
    """Another cluster, with the backups' volume and the private key."""
    with Cluster(tmp_path_factory.mktemp("second")) as cluster:
        cloud = start(cluster, keys[1])
        shutil.copy(made[0] / made[1], cluster.claim_folder("backups", NAMESPACE))
        hand_over_key(keys[0], cloud.kube)
        yield cloud


def restore(cloud, outcome, **settings):
    """Run the Job anew until it says `outcome`, and take it away again."""
    before = cloud.cluster.logs("backup-restore").count(outcome)
    cloud.site["charts"]["backup"]["restore"] = settings
    cloud.apply(wait=False)
    cloud.cluster.wait_until(lambda: cloud.cluster.logs("backup-restore").count(outcome) > before, outcome)
    del cloud.site["charts"]["backup"]["restore"]
    cloud.apply()


def test_age_opens_a_backup_with_the_generated_and_named_secrets(keys, made):
    files = opened(keys[0], (made[0] / made[1]).read_bytes())
    names = {each["metadata"]["name"] for each in json.loads(files["secrets.json"])["items"]}
    assert names == {GENERATED, BY_HAND, "named", "mariadb-root-password"}
    assert b"CREATE TABLE `t`" in gzip.decompress(files["databases.sql.gz"])


def test_retention_takes_only_this_clouds_oldest(made):
    assert {each.name for each in made[0].iterdir()} == {made[1], OLD[1], *NOT_OURS, "lost+found"}


def test_an_empty_server_makes_no_backup(empty):
    with pytest.raises(AssertionError, match="no database to save"):
        empty.run_cron_job("backup")


def test_a_restore_replaces_no_table_and_no_secret(empty):
    empty.sql("CREATE DATABASE `odd name`; CREATE TABLE `odd name`.t SELECT 7 AS mine")
    restore(empty, "these databases already hold tables: odd name")
    assert empty.sql("SELECT mine FROM `odd name`.t") == [["7"]]
    empty.sql("DROP DATABASE `odd name`")

    empty.put_secret("named", password="mine")
    restore(empty, "these Secrets differ from the backup's: named.")
    assert empty.secret("named") == {"password": "mine"}
    assert not empty.kube.get("Secret", GENERATED, NAMESPACE)
    empty.kube.delete("Secret", "named", NAMESPACE)


def test_the_newest_is_restored_once(empty, made):
    admin = empty.secret("mariadb-root-password")
    restore(empty, "restored odd name")
    assert empty.sql(READ) == ROWS
    assert empty.secret(GENERATED) == {"password": f"value of {GENERATED}"}
    assert empty.kube.get("Secret", GENERATED, NAMESPACE)["metadata"]["labels"] == LABEL
    assert empty.secret("mariadb-root-password") == admin

    empty.sql("DELETE FROM `odd name`.t")
    restore(empty, "was restored before", file=made[1])
    assert empty.sql(READ) == []


def test_an_interrupted_restore_blocks_backups_and_starts_again(empty):
    empty.sql("UPDATE cdk8s_openstack_restore.state SET loaded = FALSE")
    with pytest.raises(AssertionError, match="a restore has not finished"):
        empty.run_cron_job("backup")
    restore(empty, "restored odd name")
    assert empty.sql(READ) == ROWS
    assert "dumped odd name\n" in empty.run_cron_job("backup")
