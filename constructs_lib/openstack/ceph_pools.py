"""The pools in which a cloud keeps its images and volumes, and the clients that may use them."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec.structs import replace

from constructs_lib.k8s.components import Positive
from constructs_lib.k8s.names import DnsLabel, Word
from constructs_lib.k8s.types import Json
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec

KeyType = Literal["aes", "aes256k"]


class InRook(Spec):
    """A cluster that Rook runs in this Kubernetes cluster."""

    namespace: DnsLabel = "rook-ceph"
    """That of its CephCluster."""
    key_type: KeyType = "aes"
    """`aes256k` needs Ceph 19.2.6 or 20.2.4 in the images of every service, and of libvirt."""


class CephPool(Spec):
    """A pool for RBD images."""

    clients: list[DnsLabel] | None = None
    """Those that write to it: by default `cinder`, or for a default pool its own."""
    readers: list[DnsLabel] | None = None
    """Those that only read it."""
    create: bool = True
    """False is for a pool that is declared elsewhere. The clients still get their rights."""
    replicas: Positive | None = None
    """3 with Rook, or else the cluster's default."""
    failure_domain: Word | None = None
    """The type of CRUSH bucket that holds no two copies: by default `host`."""
    device_class: Word | None = None


_DEFAULTS = {
    "cinder.volumes": (["cinder"], []),
    "cinder.backups": (["cinderbackup"], []),
    "glance.images": (["glance"], ["cinder"]),
    "vms": (["cinder"], []),
}


def with_defaults(given: Mapping[str, CephPool | None]) -> dict[str, CephPool]:
    """Every pool, with its clients and readers."""
    pools = {}
    for name, pool in (dict.fromkeys(_DEFAULTS, CephPool()) | dict(given)).items():
        if pool:
            clients, readers = _DEFAULTS.get(name, (["cinder"], []))
            pools[name] = replace(
                pool,
                clients=clients if pool.clients is None else pool.clients,
                readers=readers if pool.readers is None else pool.readers,
            )
    return pools


def caps(pools: Mapping[str, CephPool]) -> dict[str, dict[str, list[str]]]:
    """What each client is granted, by daemon."""
    found: dict[str, dict[str, list[str]]] = {}
    for name, pool in sorted(pools.items()):
        profiles = dict.fromkeys(pool.readers or (), "rbd-read-only") | dict.fromkeys(
            pool.clients or (), "rbd"
        )
        for client, profile in profiles.items():
            grants = found.setdefault(client, {"mon": ["profile rbd"], "osd": [], "mgr": []})
            for daemon in ("osd", "mgr"):
                grants[daemon].append(f"profile {profile} pool={name}")
    return found


def pool_problems(pools: Mapping[str, CephPool], *, in_rook: bool) -> Iterator[Problem]:
    if not caps(pools):
        yield Problem(("pools",), "leaves no pool with a client")
    for name, pool in pools.items():
        if "admin" in (*(pool.clients or ()), *(pool.readers or ())):
            yield Problem(("pools", name), "no service gets the key of `admin`; name a client of its own")
        if not pool.create and (pool.replicas or pool.failure_domain or pool.device_class):
            yield Problem(("pools", name, "create"), "is false, so the pool's other settings have no effect")
        if in_rook and pool.create and not re.fullmatch(r"[-a-z0-9.]+", name):
            yield Problem(("pools", name), "Rook needs a name of lower-case letters, digits, `-` and `.`")


def replicated(replicas: int | None) -> Json:
    """As Rook writes it. It takes a single copy only when told that this is meant."""
    return {"size": replicas or 3, "requireSafeReplicaSize": replicas != 1}
