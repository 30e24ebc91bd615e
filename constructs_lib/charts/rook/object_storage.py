"""Rook's resources for object storage."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from constructs_lib.charts.rook.resource import PoolLayout, Resource, WithDaemons, as_text, must_replicate
from constructs_lib.k8s.components import Count, Positive
from constructs_lib.k8s.names import DnsLabel, DnsName, Port, Word
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.resources import Size
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cloud import Line, Url
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, text


def _pools(metadata: PoolLayout | None, data: PoolLayout | None) -> Json:
    return {"metadataPool": (metadata or PoolLayout()).body(), "dataPool": (data or PoolLayout()).body()}


class CephObjectStore(WithDaemons):
    """S3 and Swift gateways."""

    instances: Positive = 2
    port: Port | None = None
    """80, or 443 with a `tls_secret`."""
    tls_secret: DnsName | None = None
    """A TLS Secret in the cluster's namespace. The gateways then serve only HTTPS."""
    zone: DnsName | None = None
    """Serve this zone of a multisite realm, from the zone's pools."""
    metadata_pool: PoolLayout | None = None
    """By default three replicas, like `data_pool`."""
    data_pool: PoolLayout | None = None
    preserve_on_delete: bool = True
    """Keep the pools when the resource is deleted."""

    def problems(self) -> Iterator[Problem]:
        yield from must_replicate(self.metadata_pool, "metadata_pool")
        if len(self.name) > 38:
            yield Problem(("name",), "Rook refuses a store whose name has over 38 characters")
        if self.zone and (self.metadata_pool or self.data_pool):
            yield Problem(("zone",), "a store in a zone has no pools of its own; set them on the zone")

    def typed(self) -> Json:
        tls = {"securePort": self.port or 443, "sslCertificateRef": self.tls_secret}
        listen = tls if self.tls_secret else {"port": self.port or 80}
        return {
            **({"zone": {"name": self.zone}} if self.zone else _pools(self.metadata_pool, self.data_pool)),
            "preservePoolsOnDelete": self.preserve_on_delete,
            "gateway": {"instances": self.instances, **listen, **self.pods()},
        }


class CephObjectStoreUser(Resource):
    """An S3 user. Rook puts its keys in the Secret `rook-ceph-object-user-<store>-<name>`."""

    store: DnsName
    display_name: Line | None = None
    capabilities: Mapping[Word, Literal["*", "read", "write", "read, write"]] = {}
    """Rights on the admin API."""
    max_buckets: Count | None = None
    max_objects: Count | None = None
    max_size: Size | None = None

    def typed(self) -> Json:
        quotas = present(maxBuckets=self.max_buckets, maxObjects=self.max_objects, maxSize=self.max_size)
        return present(
            store=self.store, displayName=self.display_name, capabilities=self.capabilities, quotas=quotas
        )


class CephObjectRealm(Resource):
    """The namespace of buckets that several sites share."""

    pull_from: Url | None = None
    """A gateway of the site that has the realm. Its keys must be in the Secret `<name>-keys`."""

    def typed(self) -> Json:
        return present(pull=present(endpoint=self.pull_from))


class CephObjectZoneGroup(Resource):
    """Zones that hold copies of each other's objects."""

    realm: DnsName

    def typed(self) -> Json:
        return {"realm": self.realm}


class CephObjectZone(Resource):
    """One site's part of a zone group."""

    zone_group: DnsName
    endpoints: list[Url] = []
    """Where other sites reach it."""
    metadata_pool: PoolLayout | None = None
    """By default three replicas, like `data_pool`."""
    data_pool: PoolLayout | None = None
    preserve_on_delete: bool = True
    """Keep the pools when the resource is deleted."""

    def problems(self) -> Iterator[Problem]:
        return must_replicate(self.metadata_pool, "metadata_pool")

    def typed(self) -> Json:
        return {
            "zoneGroup": self.zone_group,
            **_pools(self.metadata_pool, self.data_pool),
            "preservePoolsOnDelete": self.preserve_on_delete,
            **present(customEndpoints=self.endpoints),
        }


class BucketClass(Spec):
    """A StorageClass whose claims become buckets."""

    name: DnsName
    store: DnsName
    preserve_on_delete: bool = True
    """Keep a bucket when its claim is deleted."""


class ObjectBucketClaim(Resource):
    """A bucket. Rook puts its address and keys in a ConfigMap and a Secret of the claim's name."""

    storage_class: DnsName
    namespace: DnsLabel | None = None
    """By default the cluster's."""
    bucket: Annotated[str, text(r"[a-z0-9][-a-z0-9.]{1,61}[a-z0-9]", "an S3 bucket's name")] | None = None
    """By default the claim's name with a random ending."""
    max_objects: Count | None = None
    max_size: Size | None = None

    def typed(self) -> Json:
        limits = present(maxObjects=self.max_objects, maxSize=self.max_size)
        return {
            "storageClassName": self.storage_class,
            **({"bucketName": self.bucket} if self.bucket else {"generateBucketName": self.name}),
            **present(additionalConfig=as_text(limits)),
        }
