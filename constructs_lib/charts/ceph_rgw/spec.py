"""The settings of Ceph's object gateway."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from constructs_lib.k8s.components import Exposure, Job, Positive, Replicated, SecretRef
from constructs_lib.k8s.names import DnsLabel, Image, Word
from constructs_lib.openstack.cloud import Line
from constructs_lib.openstack.components import KeystoneUser
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, text

OptionName = Annotated[str, text("[a-z][a-z0-9_]*", "an option's name, with `_` between its words")]
_SECRET = ("_password", "_admin_token", "_encryption_key", "_sts_key")
_OWN = {"key", "keyfile", "keyring", "mon_host"}


class RgwPool(Spec):
    """How a new pool keeps its data. A pool that exists is never changed."""

    replicas: Positive | None = None
    """By default the cluster's."""
    failure_domain: Word | None = None
    """The type of CRUSH bucket that holds no two copies: by default `host`."""
    device_class: Word | None = None


class Rgw(Replicated):
    """radosgw, on nodes with the label `ceph-rgw=enabled`."""

    service: Exposure = Exposure()


class S3Admin(Job):
    """Creates a user for S3 and the gateway's admin API. Its keys go into the Secret `ceph-rgw-admin`."""

    user: Word = "s3_admin"
    caps: Line = "users=*;buckets=*;usage=read;zone=read"
    """Added to those that the user has."""


class CephRgwSpec(Spec):
    """Ceph's object gateway, with S3 and Swift, on the cluster of `cloud.ceph`."""

    image: Image | None = None
    """With `radosgw`, `radosgw-admin` and Python's `rados`."""
    release_name: DnsLabel | None = None
    """The Helm release whose Deployment this chart takes over. It is in its selector."""
    conf: Mapping[OptionName, Line | bool | int | float | SecretRef | None] = {}
    """The gateway's section of ceph.conf. Null removes an option of the chart's."""
    keystone: KeystoneUser | None = KeystoneUser()
    """The account that checks tokens. Null leaves the gateway with its own users, and out of the catalog."""
    data_pool: RgwPool = RgwPool()
    """The pool of the objects themselves."""
    metadata_pools: RgwPool = RgwPool()
    """The others, which are small and gain from fast disks."""
    rgw: Rgw = Rgw()
    storage_init: Job = Job()
    """With `cloud.ceph.admin_key`: creates the pools, and the client `rgw`."""
    s3_admin: S3Admin = S3Admin()
    credentials: Job = Job()
    """Creates the Secrets that the site does not name."""
    ks_user: Job = Job()
    """Creates the gateway's user in Keystone."""
    ks_endpoints: Job = Job()
    """Enters Swift and S3 in Keystone's catalog."""
    smoke_test: Job | None = None
    """On request: reads the admin's Swift account after each rollout."""

    def problems(self) -> Iterator[Problem]:
        for name, value in self.conf.items():
            if name in _OWN:
                yield Problem(("conf", name), "comes from `cloud.ceph`")
            elif name.endswith(_SECRET) and not isinstance(value, SecretRef | None):
                yield Problem(("conf", name), "would put a secret into the output; name a Secret instead")
        if self.smoke_test and not self.keystone:
            yield Problem(("smoke_test",), "needs `keystone`")
