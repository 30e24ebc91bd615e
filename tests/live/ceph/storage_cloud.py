"""A cloud whose cinder and glance use a real Ceph cluster, and its gateway for S3 and Swift."""

import contextlib
import dataclasses
import subprocess
from pathlib import Path
from unittest import mock

import requests

from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.endpoints import KEYSTONE
from tests.live.ceph.cluster import CephCluster
from tests.live.openstack.cloud import running_cloud
from tests.live.runner.images import IMAGES, TOOLS

GATEWAY_PORT = 7480
S3_KEYS = {"access": "GLANCE", "secret": "s3+key/of=glance"}
# Every character that means something to oslo.config or to the parser of the Swift store's file.
GLANCE_PASSWORD = "'100%(x)s $a \"b#;"
CLIENTS = {
    "cinder": "profile rbd pool=cinder.volumes, profile rbd-read-only pool=glance.images",
    "cinderbackup": "profile rbd pool=cinder.backups",
    "glance": "profile rbd pool=glance.images",
}


def with_ceph_modules(image):
    """The image on Debian's Python."""
    files = {
        "/var/lib/openstack/pyvenv.cfg": "home = /usr/bin\ninclude-system-site-packages = false\n",
        "/var/lib/openstack/bin/python": Path("/usr/bin/python3"),
    }
    return dataclasses.replace(image, folders={"/var/lib/openstack": TOOLS / "openstack-rbd"}, files=files)


def charts(gateway):
    keys = {f"{key}_key": {"secret": "s3", "key": key} for key in S3_KEYS}
    # The gateway has one name space, in which the Swift store has taken `glance`.
    s3 = {"type": "s3", "url": gateway, "bucket": "images", **keys}
    stores = {"file": {"type": "file", "shared": True}, "s3": s3}
    return {
        "rabbitmq": {},
        "cinder": {"backends": {"RBD_ssd": {"type": "rbd"}}, "purge": {}, "smoke_test": {}},
        "glance": {
            "stores": {"rbd": {"type": "rbd"}, "swift": {"type": "swift"}, **stores},
            "default_store": "rbd",
            "keystone": {"password": {"secret": "glance-user"}},
            "api": {"replicas": 2},
            "smoke_test": {},
        },
    }


@contextlib.contextmanager
def storage_cloud(folder):
    """The cloud, with the Ceph cluster as its `ceph`."""
    images = {name: with_ceph_modules(IMAGES[name]) for name in ("cinder", "glance")}
    secrets = {"s3": S3_KEYS, "glance-user": {"password": GLANCE_PASSWORD}}
    with mock.patch.dict(IMAGES, images), running_cloud(folder, {}, secrets=secrets, apply=False) as cloud:
        address = cloud.cluster.network.gateway
        cloud.gateway = f"http://{address}:{GATEWAY_PORT}"
        cloud.site["cloud"] = {"ceph": {"mon_hosts": [address]}, "notifications": True}
        cloud.site["charts"] |= charts(cloud.gateway)
        cloud.apply(wait=False)
        with CephCluster(folder / "ceph", address, osds=1) as cloud.ceph:
            _add_pools_and_clients(cloud, cloud.ceph)
            cloud.cluster.wait_ready(timeout=1200)
            with _gateway(cloud, cloud.ceph):
                yield cloud


def _add_pools_and_clients(cloud, ceph):
    ceph.tell("config", "set", "global", "osd_pool_default_size", "1")
    for pool in ("cinder.volumes", "cinder.backups", "glance.images"):
        ceph.add_pool(pool)
    for name, pools in CLIENTS.items():
        keyring = ceph.keyring(f"client.{name}", mon="profile rbd", osd=pools)
        cloud.put_secret(f"ceph-client-{name}", key=keyring.split()[-1])


@contextlib.contextmanager
def _gateway(cloud, ceph):
    identity = cloud.connect().identity
    service = identity.create_service(type="object-store", name="swift")
    url = f"{cloud.gateway}/swift/v1"
    identity.create_endpoint(service_id=service.id, interface="internal", url=url, region_id="RegionOne")
    options = {
        "frontends": f"beast endpoint={ceph.address}:{GATEWAY_PORT}",
        "data": ceph.folder,
        "keystone_url": KEYSTONE.url(Cloud()).removesuffix("/v3"),
        "keystone_api_version": 3,
        "keystone_admin_user": "admin",
        "keystone_admin_password": cloud.secret("keystone-admin-password")["password"],
        "keystone_admin_project": "admin",
        "keystone_admin_domain": "Default",
        "keystone_accepted_roles": "admin",
    }
    command = ["radosgw", "--conf", ceph.conf, "--foreground", f"--log-file={ceph.folder}/gateway.log"]
    with subprocess.Popen(
        [*command, *(f"--rgw_{name}={value}" for name, value in options.items())]
    ) as process:
        try:
            cloud.cluster.wait_until(lambda: _answers(cloud.gateway), "the gateway")
            keys = (f"--{key}-key={value}" for key, value in S3_KEYS.items())
            ceph.run("radosgw-admin", "user", "create", "--uid=glance", "--display-name=glance", *keys)
            yield
        finally:
            process.kill()


def _answers(url):
    with contextlib.suppress(requests.RequestException):
        return requests.get(url, timeout=10).ok
