"""cinder and glance, as synthesized, on real Ceph with `profile rbd` clients."""

import functools
import hashlib
import http.server
import json
import random
import subprocess
import threading

import pytest
import requests
from openstack.exceptions import ResourceFailure

from tests.cluster.kube import wait_until
from tests.live.ceph.storage_cloud import GLANCE_PASSWORD, S3_KEYS, storage_cloud
from tests.live.openstack.cloud import NAMESPACE

DATA = random.Random(1).randbytes(3 * 2**20)
BYTES = {"Content-Type": "application/octet-stream"}


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    with storage_cloud(tmp_path_factory.mktemp("cloud")) as running:
        yield running


@pytest.fixture(scope="module")
def api(cloud):
    connection = cloud.connect()
    quota = {"quota_set": {"volumes": -1}}
    connection.block_storage.put(f"/os-quota-sets/{connection.current_project_id}", json=quota)
    return connection


def reaches(proxy, resource, status="available"):
    return proxy.wait_for_status(resource, status, ["error", "error_restoring", "killed"], 0.5, 600)


def new_volume(api, **fields):
    return reaches(api.block_storage, api.block_storage.create_volume(size=1, **fields))


def new_image(api, data, store="rbd", disk_format="raw", name="test"):
    fields = {"name": name, "disk_format": disk_format, "container_format": "bare"}
    image = api.image.post("/images", json=fields).json()["id"]
    # An iterator makes it chunked, as the uploads of cinder and nova are.
    headers = BYTES | {"X-Image-Meta-Store": store}
    api.image.put(f"/images/{image}/file", data=iter([data]), headers=headers).raise_for_status()
    return image


def rbd(cloud, *words):
    return json.loads(cloud.ceph.run("rbd", "--format=json", *words))


def content(cloud, image):
    file = cloud.ceph.folder / "export"
    file.unlink(missing_ok=True)
    cloud.ceph.run("rbd", "export", image, file)
    with file.open("rb") as stream:
        return stream.read(len(DATA))


def test_a_volume_its_snapshot_and_its_clones_are_in_the_pool(cloud, api):
    volume = new_volume(api, volume_type="RBD_ssd")
    snapshot = reaches(api.block_storage, api.block_storage.create_snapshot(volume_id=volume.id))
    clones = [new_volume(api, snapshot_id=snapshot.id), new_volume(api, source_volume_id=volume.id)]

    assert volume.host == "cinder-volume-worker@RBD_ssd#RBD_ssd"
    snapshots = rbd(cloud, "snap", "ls", f"cinder.volumes/{volume.id}")
    assert f"snapshot-{snapshot.id}" in [each["name"] for each in snapshots]
    for clone in clones:
        assert rbd(cloud, "info", f"cinder.volumes/{clone.id}")["parent"]["image"] == volume.id


@pytest.mark.parametrize("store", ["rbd", "file", "s3", "swift"])
def test_an_image_comes_back_from_each_store(cloud, api, store):
    image = new_image(api, DATA, store)

    assert api.image.get(f"/images/{image}/file").content == DATA
    shown = api.image.get(f"/images/{image}")
    assert shown.json()["stores"] == store
    assert S3_KEYS["secret"] not in shown.text
    assert (image in rbd(cloud, "ls", "glance.images")) == (store == "rbd")


def test_the_swift_password_stays_out_of_the_database(cloud, api):
    image = new_image(api, DATA, "swift")
    locations = cloud.sql(f"SELECT value FROM glance.image_locations WHERE image_id = '{image}'")
    assert locations == [[f"swift+config://ref1/glance/{image}"]]


def test_an_import_finds_data_that_was_staged_on_another_pod(cloud, api):
    pods = cloud.cluster.pods(NAMESPACE, "application=glance,component=api")
    one, other = (f"http://{pod['status']['podIP']}:9292/v2/images" for pod in pods)
    image = api.session.post(one, json={"disk_format": "raw", "container_format": "bare"}).json()["id"]
    api.session.put(f"{one}/{image}/stage", data=DATA, headers=BYTES)
    api.session.post(f"{other}/{image}/import", json={"method": {"name": "glance-direct"}})

    reaches(api.image, api.image.get_image(image), "active")
    assert content(cloud, f"glance.images/{image}") == DATA


def test_metadata_definitions_are_loaded(api):
    assert api.image.get("/metadefs/namespaces/OS::Compute::Libvirt").json()["properties"]


def test_a_raw_image_is_cloned_within_ceph(cloud, api):
    image = new_image(api, DATA)
    volume = new_volume(api, image_id=image)
    parent = rbd(cloud, "info", f"cinder.volumes/{volume.id}")["parent"]
    assert (parent["pool"], parent["image"]) == ("glance.images", image)


def test_a_restricted_pod_converts_an_image_and_the_internal_tenant_caches_it(cloud, api, tmp_path):
    (tmp_path / "raw").write_bytes(DATA)
    subprocess.run(["qemu-img", "convert", "-O", "qcow2", "raw", "qcow2"], cwd=tmp_path, check=True)
    image = new_image(api, (tmp_path / "qcow2").read_bytes(), disk_format="qcow2")
    volume = new_volume(api, image_id=image)

    assert content(cloud, f"cinder.volumes/{volume.id}") == DATA
    tenant = api.identity.find_project("internal_cinder")
    owners = cloud.sql(f"SELECT project_id FROM cinder.volumes WHERE display_name = 'image-{image}'")
    assert owners == [[tenant.id]]
    assert api.block_storage.get(f"/os-quota-sets/{tenant.id}").json()["quota_set"]["volumes"] == -1


def test_a_backup_goes_to_ceph_and_restores(cloud, api):
    volume, target = new_volume(api, image_id=new_image(api, DATA)), new_volume(api)

    def scheduled():
        backup = api.block_storage.create_backup(volume_id=volume.id)
        try:
            return reaches(api.block_storage, backup)
        except ResourceFailure:
            # The scheduler may not have heard from cinder-backup yet.
            assert "Service not found" in api.block_storage.get_backup(backup.id).fail_reason

    backup = wait_until(scheduled, "a backup", 600, 10)
    assert any(backup.id in name for name in rbd(cloud, "ls", "cinder.backups"))

    api.block_storage.restore_backup(backup, target.id)
    reaches(api.block_storage, api.block_storage.get_volume(target.id))
    assert content(cloud, f"cinder.volumes/{target.id}") == DATA


def test_the_usage_audit_reports_each_volume(cloud, api):
    volume = new_volume(api)
    cloud.sql(f"UPDATE cinder.volumes SET created_at = NOW() - INTERVAL 1 DAY WHERE id = '{volume.id}'")

    cloud.run_cron_job("cinder-volume-usage-audit")

    def reported():
        messages = requests.post(
            "http://rabbitmq-standalone:15672/api/queues/notifications/notifications.info/get",
            json={"count": 1000, "ackmode": "ack_requeue_false", "encoding": "auto"},
            auth=("admin", cloud.secret("rabbitmq-admin-password")["password"]),
            timeout=300,
        ).json()
        return any("volume.exists" in each["payload"] and volume.id in each["payload"] for each in messages)

    wait_until(reported, "the volume's notification", 600)


def test_purge_takes_only_rows_that_were_deleted_long_ago(cloud, api):
    old, recent, alive = (new_volume(api) for _ in range(3))
    for volume in (old, recent):
        api.block_storage.delete_volume(volume)
        api.block_storage.wait_for_delete(volume, 0.5, 600)
    cloud.sql(f"UPDATE cinder.volumes SET deleted_at = NOW() - INTERVAL 31 DAY WHERE id = '{old.id}'")

    cloud.run_cron_job("cinder-db-purge")
    left = {row[0] for row in cloud.sql("SELECT id FROM cinder.volumes")}
    assert left & {old.id, recent.id, alive.id} == {recent.id, alive.id}


def test_the_cleaner_takes_only_schedulers_that_are_gone(cloud):
    for binary in ("scheduler", "volume"):
        cloud.sql(
            "INSERT INTO cinder.services (host, `binary`, uuid, created_at, deleted, report_count, disabled) "
            f"VALUES ('gone', 'cinder-{binary}', UUID(), NOW() - INTERVAL 1 DAY, 0, 0, 0)"
        )
    cloud.run_cron_job("cinder-service-cleaner")
    deleted = cloud.sql("SELECT host, `binary` FROM cinder.services WHERE deleted")
    # No service starts beside a record that has no version.
    cloud.sql("DELETE FROM cinder.services WHERE host = 'gone'")
    assert deleted == [["gone", "cinder-scheduler"]]


@pytest.fixture
def download(cloud, tmp_path):
    (tmp_path / "disk").write_bytes(DATA)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer((cloud.ceph.address, 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://{cloud.ceph.address}:{server.server_port}/disk"
        server.shutdown()


def test_seed_data_is_created_and_updated_but_never_deleted(cloud, api, download):
    existing = new_image(api, DATA[:512], name="kept")
    interrupted = api.image.post(
        "/images", json={"name": "half", "disk_format": "raw", "container_format": "bare"}
    )
    api.block_storage.create_type(
        name="old", description="mine", is_public=False, extra_specs={"a": "1", "b": "1"}
    )
    seed = {"url": download, "disk_format": "raw", "sha256": hashlib.sha256(DATA).hexdigest()}
    cloud.site["charts"]["glance"]["images"] = {
        "kept": seed,
        "half": seed,
        'in:new, "x"': seed | {"properties": {"os_distro": "debian"}},
    }
    cloud.site["charts"]["cinder"]["volume_types"] = {
        "old": {"description": "ours", "properties": {"a": "2"}},
        "new": {"backend": "RBD_ssd", "public": False},
    }
    cloud.apply()

    types = {each.name: each for each in api.block_storage.types(is_public="none")}
    assert (types["old"].description, types["old"].is_public) == ("ours", False)
    assert types["old"].extra_specs == {"a": "2", "b": "1"}
    assert (types["new"].is_public, types["new"].extra_specs) == (False, {"volume_backend_name": "RBD_ssd"})
    assert "RBD_ssd" in types
    images = [each for each in api.image.images() if each.name in cloud.site["charts"]["glance"]["images"]]
    half, new, kept = sorted(images, key=lambda each: each.name)
    assert (kept.id, kept.size) == (existing, 512)
    assert (half.id, half.size) == (interrupted.json()["id"], len(DATA))
    assert (new.visibility, new.os_distro) == ("public", "debian")
    assert content(cloud, f"glance.images/{new.id}") == DATA


def test_two_replicas_serve_the_volumes_that_one_made(cloud, api):
    volume = new_volume(api)
    # MariaDB's locks stand in for a lock server.
    password = cloud.secret("cinder-database-password")["password"]
    cloud.put_secret("locks", url=f"mysql://cinder:{password}@mariadb/cinder")
    cloud.site["charts"]["cinder"] |= {
        "cluster": {"locks": {"secret": "locks", "key": "url"}},
        "volume": {"replicas": 2},
    }
    cloud.apply()

    members = cloud.sql("SELECT host FROM cinder.services WHERE cluster_name = 'cinder-volume@RBD_ssd'")
    assert sorted(members) == [["cinder-volume-0@RBD_ssd"], ["cinder-volume-1@RBD_ssd"]]
    assert not cloud.kube.get("Deployment", "cinder-volume", NAMESPACE)
    api.block_storage.extend_volume(volume, 2)
    wait_until(
        lambda: rbd(cloud, "info", f"cinder.volumes/{volume.id}")["size"] == 2 * 2**30, "the new size", 600
    )


def test_nothing_crashed_or_logged_a_password(cloud):
    assert not cloud.cluster.crashes()
    logs = cloud.cluster.logs()
    assert GLANCE_PASSWORD not in logs
    assert S3_KEYS["secret"] not in logs
