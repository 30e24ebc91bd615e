"""Options for memcached. Nothing waits for it, since every service works without."""

from constructs_lib.k8s.names import address
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Section
from constructs_lib.openstack.etc import Need


def cache_servers(cloud: Cloud) -> list[str]:
    """In python-memcached's notation."""
    hosts = cloud.cache.hosts or [cloud.host("memcached")]
    return [("inet6:" if ":" in host else "") + address(host, cloud.cache.port) for host in hosts]


def cache(cloud: Cloud) -> Need:
    options: Section = {
        "enabled": True,
        "backend": "oslo_cache.memcache_pool",
        "memcache_servers": ",".join(cache_servers(cloud)),
    }
    return Need(conf={"cache": options})
