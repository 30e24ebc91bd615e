"""The settings of memcached."""

from collections.abc import Iterator

from constructs_lib.k8s.components import Daemon, Positive
from constructs_lib.k8s.names import DnsLabel, Image
from constructs_lib.k8s.resources import amount
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec

_LONGEST_RELEASE = 42
"""A pod's revision label, of 63 characters, holds `<release>-memcached-` and a hash of 10."""


class MemcachedSpec(Spec):
    """memcached, as a single server. Its port is that of `cloud.cache`."""

    image: Image = "docker.io/library/memcached:1.6.39"
    release_name: DnsLabel | None = None
    """The Helm release whose workload this chart takes over. It is in its name and selector."""
    memory_mb: Positive = 1024
    """The most that cached items may take. The pod's memory request follows it."""
    connections: Positive = 8192
    """The most that may be open at once."""
    server: Daemon = Daemon()

    def problems(self) -> Iterator[Problem]:
        if len(self.release_name or "") > _LONGEST_RELEASE:
            yield Problem(("release_name",), f"no pod could start with over {_LONGEST_RELEASE} characters")
        limit = self.server.resources.get("limits", {}).get("memory")
        if limit and amount(limit) <= self.memory_mb * 2**20:
            message = f"{limit} would kill the pod before it holds `memory_mb`, which is {self.memory_mb}"
            yield Problem(("server", "resources", "limits", "memory"), message)
