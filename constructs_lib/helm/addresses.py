"""Reading an entry of `endpoints` as helm-toolkit does."""

import re

from constructs_lib.helm.release import Release
from constructs_lib.helm.values import Key

PARTS = ("scheme", "port.api", "hosts", "host_fqdn_override", "path")


def by_interface(table: Key, interface: str) -> Key:
    """Upstream gives most facts of an endpoint by interface, with a default."""
    if not isinstance(table.value, dict):
        return table
    return table.child(interface) if table.child(interface).is_set else table.child("default")


def inner(endpoint: Key, part: str) -> Key:
    return by_interface(endpoint.at(part), "internal")


def named(entry: Key) -> str:
    return (entry.at("host") if isinstance(entry.value, dict) else entry).take()


def fqdn(endpoint: Key, interface: str) -> str:
    return named(by_interface(endpoint.at("host_fqdn_override"), interface))


def host(release: Release, endpoint: Key, interface: str = "internal") -> str:
    short = named(by_interface(endpoint.at("hosts"), interface))
    if re.fullmatch(r"[\d.]+", short):
        return short
    namespace = endpoint.at("namespace").take() or release.draft.namespace
    suffix = release.at("endpoints.cluster_domain_suffix").take()
    return fqdn(endpoint, interface) or f"{short}.{namespace}.svc.{suffix}"


def port(endpoint: Key, interface: str = "internal") -> str:
    """The first in upstream's defaults is the one that clients use."""
    ports = endpoint.at("port")
    name = next(iter(ports.default or ports.value or [""])) if isinstance(ports.value, dict) else ""
    return by_interface(ports.child(name), interface).take()


def url_of(release: Release, endpoint: Key, interface: str) -> str:
    number = port(endpoint, interface)
    scheme = by_interface(endpoint.at("scheme"), interface).take()
    return f"{scheme}://{host(release, endpoint, interface)}{'' if number in ('80', '443') else f':{number}'}"


def inside(release: Release, service: str) -> str:
    return f"{service}.{release.draft.namespace}.svc.{release.at('endpoints.cluster_domain_suffix').take()}"
