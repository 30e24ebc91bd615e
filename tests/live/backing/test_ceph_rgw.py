"""The object gateway on a real Ceph cluster, behind a real Keystone, and backups to its S3."""

import json
import urllib.error
import urllib.request

import boto3
import botocore.config
import botocore.exceptions
import pytest

from tests.live.backing.backups import hand_over_key, new_key, opened, saved_name, wait_for_restore
from tests.live.ceph.cluster import CephCluster
from tests.live.openstack.cloud import NAMESPACE, running_cloud

URL = "http://ceph-rgw.openstack.svc.cluster.local:8088"
PASSWORD = "p@ss/w rd:%'\"\\#;$name"
BANNER = 'a "b" #c; d\\e'
CHART = {
    "keystone": {"password": {"secret": "gateway"}},
    "conf": {"rgw_swift_custom_header": {"secret": "gateway", "key": "banner"}, "rgw_thread_pool_size": 16},
    "data_pool": {"replicas": 1, "failure_domain": "osd"},
    "smoke_test": {},
}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    secrets = {"gateway": {"password": PASSWORD, "banner": BANNER}}
    with (
        running_cloud(
            tmp_path_factory.mktemp("cloud"), {"ceph-rgw": CHART}, secrets=secrets, apply=False
        ) as cloud,
        CephCluster(tmp_path_factory.mktemp("ceph"), cloud.cluster.network.gateway, osds=1) as ceph,
    ):
        ceph.tell("config", "set", "global", "mon_allow_pool_size_one", "true")
        ceph.tell("config", "set", "global", "osd_pool_default_size", "1")
        cloud.put_secret("ceph-admin", key=ceph.tell("auth", "get-key", "client.admin"))
        admin_key = {"secret": "ceph-admin", "key": "key"}
        pools = dict.fromkeys(("cinder.volumes", "cinder.backups", "glance.images"))
        cloud.site["cloud"]["ceph"] = {"mon_hosts": [ceph.address], "admin_key": admin_key, "pools": pools}
        cloud.cluster.add_node("storage", {"ceph-rgw": "enabled"})
        cloud.apply()
        yield cloud, ceph


def s3(access, secret):
    config = botocore.config.Config(
        s3={"addressing_style": "path"}, request_checksum_calculation="when_required", read_timeout=300
    )
    keys = {"aws_access_key_id": access, "aws_secret_access_key": secret}
    return boto3.client("s3", "us-east-1", endpoint_url=URL, config=config, **keys)


def as_admin(cloud):
    keys = cloud.secret("ceph-rgw-admin")
    return s3(keys["access-key"], keys["secret-key"])


def test_the_admin_puts_and_gets_an_object_that_lands_in_the_data_pool(running):
    cloud, ceph = running
    client = as_admin(cloud)
    client.create_bucket(Bucket="first")
    client.put_object(Bucket="first", Key="greeting", Body=b"hello")
    assert client.get_object(Bucket="first", Key="greeting")["Body"].read() == b"hello"
    assert "greeting" in ceph.run("rados", "--pool", "default.rgw.buckets.data", "ls")
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(f"{URL}/first/greeting")
    assert not cloud.cluster.crashes()


def test_a_keystone_user_sees_one_object_by_swift_and_by_s3(running):
    connection = running[0].connect()
    swift = connection.object_store
    swift.put("photos").raise_for_status()
    swift.put("photos/cat", data=b"meow").raise_for_status()
    assert swift.get("photos/cat").content == b"meow"

    blob = json.dumps({"access": "ACCESS", "secret": "SECRET"})
    owner = {"user_id": connection.current_user_id, "project_id": connection.current_project_id}
    connection.identity.create_credential(type="ec2", blob=blob, **owner)
    assert connection.session.get_endpoint(service_type="s3", interface="public") == URL
    assert s3("ACCESS", "SECRET").get_object(Bucket="photos", Key="cat")["Body"].read() == b"meow"
    with pytest.raises(botocore.exceptions.ClientError, match=r"SignatureDoesNotMatch|InvalidAccessKeyId"):
        s3("ACCESS", "WRONG").get_object(Bucket="photos", Key="cat")


def test_a_revoked_token_stops_working_at_once(running):
    admin, user = running[0].connect(), running[0].connect()
    token = user.session.get_token()
    request = urllib.request.Request(user.object_store.get_endpoint(), headers={"X-Auth-Token": token})
    urllib.request.urlopen(request).close()
    admin.identity.delete("auth/tokens", headers={"X-Subject-Token": token}).raise_for_status()
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.urlopen(request)


def test_an_option_from_a_secret_arrives_as_typed(running):
    command = ["ceph", "--admin-daemon", "/run/ceph/rgw.asok", "config", "get", "rgw_swift_custom_header"]
    assert json.loads(running[0].cluster.exec("ceph-rgw", *command).stdout) == {command[-1]: BANNER}


def test_the_gateway_cannot_reach_other_pools(running):
    command = [
        "rados",
        "--conf",
        "/run/ceph/ceph.conf",
        "--id",
        "rgw",
        "--admin-socket=",
        "--pool",
        "vms",
        "ls",
    ]
    assert "Operation not permitted" in running[0].cluster.exec("ceph-rgw", *command, check=False).stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"client": "rgw", "theirs": ["rgw_thread_pool_size", "rgw_tread"]}, "has no option rgw_tread"),
        ({"password_origin": "the Secret"}, "the Secret starts or ends with the character ' '"),
    ],
)
def test_the_gateway_stops_at_what_radosgw_would_ignore(running, settings, message):
    variables = [f"SETTINGS={json.dumps(settings)}", "KEYSTONE_PASSWORD= x"]
    command = ["env", *variables, "python3", "-m", "constructs_lib.charts.ceph_rgw.scripts.gateway"]
    assert message in running[0].cluster.exec("ceph-rgw", *command, check=False).stderr


def test_set_up_runs_again_from_a_config_map_and_keeps_the_keys(running):
    cloud, ceph = running
    before = [cloud.secret(name) for name in ("ceph-rgw-admin", "ceph-client-rgw")]
    cloud.kube.delete("Secret", "ceph-rgw-admin", NAMESPACE)
    data = {"ceph.conf": f"[global]\nmon_host = {ceph.address}\nkeyring = /etc/ceph/none\n"}
    cloud.kube.create(
        {"kind": "ConfigMap", "metadata": {"name": "ceph-etc", "namespace": NAMESPACE}, "data": data}
    )
    del cloud.site["cloud"]["ceph"]["mon_hosts"]
    cloud.apply()
    assert [cloud.secret(name) for name in ("ceph-rgw-admin", "ceph-client-rgw")] == before


def test_a_backup_goes_to_s3_and_comes_back(running, tmp_path):
    cloud, _ = running
    client = as_admin(cloud)
    client.create_bucket(Bucket="backups")
    old, foreign = "east/openstack-20200101T000000Z.tar.age", "east/west/openstack-20200101T000000Z.tar.age"
    for key in (old, foreign):
        client.put_object(Bucket="backups", Key=key, Body=b"earlier")
    cloud.put_secret("backup-s3", **cloud.secret("ceph-rgw-admin"))
    cloud.sql("CREATE DATABASE mine; CREATE TABLE mine.t SELECT 42 AS answer")
    backup = cloud.site["charts"]["backup"] = {
        "recipients": [new_key(tmp_path)],
        "s3": {"url": URL, "bucket": "backups", "folder": "east"},
        "databases": ["mine"],
        "keep": 1,
    }
    cloud.apply()
    key = f"east/{saved_name(cloud.run_cron_job('backup'))}"
    assert {each["Key"] for each in client.list_objects(Bucket="backups")["Contents"]} == {key, foreign}
    files = opened(tmp_path, client.get_object(Bucket="backups", Key=key)["Body"].read())
    assert b"keystone-credential-keys" in files["secrets.json"]

    cloud.sql("DROP DATABASE mine")
    hand_over_key(tmp_path, cloud.kube)
    backup["restore"] = {}
    cloud.apply()
    wait_for_restore(tmp_path, cloud.kube)
    assert cloud.sql("SELECT answer FROM mine.t") == [["42"]]

    cloud.sql("DROP DATABASE mine")
    hand_over_key(tmp_path, cloud.kube)
    backup["restore"] = {"file": key.removeprefix("east/")}
    cloud.apply()
    assert cloud.sql("SELECT answer FROM mine.t") == [["42"]]


def test_no_key_shows_in_a_log_or_on_a_command_line(running):
    cloud, _ = running
    seen = cloud.cluster.logs() + str(cloud.cluster.command_lines)
    keys = [cloud.secret(name)["key"] for name in ("ceph-admin", "ceph-client-rgw")]
    assert not [
        each for each in (*keys, cloud.secret("ceph-rgw-admin")["secret-key"], "p@ss/w") if each in seen
    ]
