"""The settings of memcached."""

from constructs_lib.k8s.components import Daemon, Positive
from constructs_lib.k8s.names import DnsLabel, Image
from constructs_lib.spec.struct import Spec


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
