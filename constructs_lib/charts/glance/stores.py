"""Where glance keeps images."""

from constructs_lib.charts.glance.spec import AnyStore, FileStore, GlanceSpec, RbdStore, S3Store, SwiftStore
from constructs_lib.k8s.parts import Part
from constructs_lib.k8s.storage import persistent
from constructs_lib.openstack.ceph import ceph_client
from constructs_lib.openstack.conf import Encoded, Section, late
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, auth_url
from constructs_lib.openstack.service import Service

IMAGES = "/var/lib/glance/images"
"""OpenStack-Helm's. The database holds each image's full path."""


def stores(glance: Service[GlanceSpec], account: Account) -> list[Part]:
    named = dict(sorted(glance.spec.all_stores.items()))
    types = {name: str(each.__struct_config__.tag) for name, each in named.items()}
    general: Section = {
        "enabled_backends": types,
        # nova clones an image within Ceph only if it sees where it is. An S3 location holds the keys.
        "show_image_direct_url": "rbd" in types.values() and "s3" not in types.values(),
    }
    default = {"default_backend": glance.spec.default_store or next(iter(named))}
    parts: list[Part] = [Need(conf={"DEFAULT": general, "glance_store": default})]
    for name, store in named.items():
        options, part = _store(glance, account, store)
        parts += [part, Need(conf={name: {**options, **store.options}})]
    return parts


def _store(glance: Service[GlanceSpec], account: Account, store: AnyStore) -> tuple[Section, Part]:
    if isinstance(store, FileStore):
        access = "ReadWriteMany" if store.shared else "ReadWriteOnce"
        disk = persistent(
            glance.chart, "api", store.storage, "glance-images", IMAGES, size="20Gi", access=access
        )
        return {"filesystem_store_datadir": IMAGES}, disk
    if isinstance(store, RbdStore):
        client = ceph_client(glance, store.user, [store.pool])
        return {
            "rbd_store_pool": store.pool,
            "rbd_store_user": store.user,
            "rbd_store_ceph_conf": client.conf_file,
        }, client.need
    if isinstance(store, S3Store):
        return {
            "s3_store_host": store.url,
            "s3_store_bucket": store.bucket,
            "s3_store_region_name": store.region,
            "s3_store_access_key": store.access_key,
            "s3_store_secret_key": store.secret_key,
            "s3_store_create_bucket_on_put": True,
        }, Part()
    assert isinstance(store, SwiftStore)
    return {
        "swift_store_container": store.container,
        "swift_store_create_container_on_put": True,
        "swift_store_endpoint_type": "internalURL",
        "swift_store_region": glance.cloud.region,
        # glance_store loses these two defaults for a named store, and then fails on every transfer.
        "swift_store_expire_soon_interval": 60,
        "swift_store_retry_get_count": 0,
        # With the account in a file, the database holds a reference to it and not the password.
        "swift_store_config_file": "/etc/glance/swift-store.conf",
        "default_swift_reference": "ref1",
    }, _swift_account(glance, account)


def _swift_account(glance: Service[GlanceSpec], account: Account) -> Need:
    """glance reads this file with Python's interpolation of `%`, and takes off one pair of quotes."""
    keystone = glance.spec.keystone
    fields = {
        "auth_address": auth_url(glance.cloud),
        "user": f"{keystone.project}:{account.user}",
        "user_domain_name": keystone.domain,
        "project_domain_name": keystone.domain,
    }
    lines = "".join(f'{key} = "{value}"\n' for key, value in fields.items()).replace("%", "%%")
    return Need(
        files={"swift-store.conf": late(f"[ref1]\n{lines}key = ", Encoded(account.password, "ini"), "\n")}
    )
