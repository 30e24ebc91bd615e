"""Rook's resources for block and file storage."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from msgspec import Meta

from constructs_lib.charts.rook.resource import PoolLayout, Resource, WithDaemons, must_replicate
from constructs_lib.k8s.components import Positive
from constructs_lib.k8s.names import DnsName
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.ceph_pools import KeyType
from constructs_lib.openstack.cloud import Line
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import repeats


class CephBlockPool(PoolLayout):
    """A pool for RBD images. Rook refuses to delete it while it holds any."""

    name: DnsName
    mirroring: Literal["pool", "image"] | None = None
    """Mirror all of its images to a peer, or those that ask for it."""

    def typed(self) -> Json:
        return super().typed() | present(
            mirroring=self.mirroring and {"enabled": True, "mode": self.mirroring}
        )


class FilesystemPool(PoolLayout):
    """A pool for a file system's files."""

    name: DnsName
    """Rook puts the file system's name before it."""

    def typed(self) -> Json:
        return {"name": self.name, **super().typed()}


class CephFilesystem(WithDaemons):
    """A CephFS with its metadata servers."""

    metadata_pool: PoolLayout = PoolLayout()
    data_pools: Annotated[list[FilesystemPool], Meta(min_length=1)] | None = None
    """By default one, `replicated`. Files go to the first unless their folder names another."""
    active_servers: Annotated[int, Meta(ge=1, le=50)] = 1
    """Each has a standby."""
    preserve_on_delete: bool = True
    """Keep the file system and its pools when the resource is deleted."""

    def problems(self) -> Iterator[Problem]:
        yield from must_replicate(self.metadata_pool, "metadata_pool")
        yield from repeats([each.name for each in self.data_pools or ()], "data_pools", "name")

    def typed(self) -> Json:
        return {
            "metadataPool": self.metadata_pool.body(),
            "dataPools": [each.body() for each in self.data_pools or [FilesystemPool(name="replicated")]],
            "metadataServer": {"activeCount": self.active_servers, "activeStandby": True, **self.pods()},
            "preserveFilesystemOnDelete": self.preserve_on_delete,
            "preservePoolsOnDelete": self.preserve_on_delete,
        }


class CephNFS(WithDaemons):
    """NFS servers, which export a file system or a bucket."""

    servers: Positive = 1
    """Each has its own Service."""

    def typed(self) -> Json:
        return {"server": {"active": self.servers, **self.pods()}}


class CephRBDMirror(WithDaemons):
    """The daemons that copy images from a peer cluster."""

    count: Positive = 1

    def typed(self) -> Json:
        return {"count": self.count, **self.pods()}


class CephClient(Resource):
    """A cephx user. Rook puts its key in the Secret `rook-ceph-client-<name>`."""

    caps: Annotated[Mapping[Literal["mon", "mgr", "osd", "mds"], Line], Meta(min_length=1)]
    key_type: KeyType | None = None
    """By default the cluster's, which older clients cannot use."""

    def typed(self) -> Json:
        return present(caps=self.caps, security=self.key_type and {"cephx": {"keyType": self.key_type}})
