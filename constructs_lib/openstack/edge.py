"""Reaching the APIs from outside the cluster, by Ingress or by the Gateway API."""

from collections.abc import Iterator, Mapping
from typing import Literal

from constructs_lib.k8s.certificates import Tls, certificate
from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.names import DnsLabel, DnsName, LabelKey
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.parts import Pod
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec

GATEWAY_API = "gateway.networking.k8s.io/v1"
DEFAULT_TLS = Tls(secret="openstack-public-tls")

PublicName = Literal[
    "aodh",
    "barbican",
    "cinder",
    "cloudformation",
    "glance",
    "gnocchi",
    "heat",
    "horizon",
    "ironic",
    "keystone",
    "neutron",
    "nova",
    "novncproxy",
    "placement",
    "radosgw",
    "serialproxy",
    "spiceproxy",
]


class GatewayRef(Spec):
    """The Gateway to which routes attach: by default that of the `gateway` chart."""

    name: DnsName = "openstack"
    namespace: DnsLabel | None = None
    listener: DnsName | None = None
    """By default every listener that accepts the route."""


class Edge(Spec):
    """How the cloud's `domain` is served: by an Ingress for each API, unless `gateway` is given."""

    gateway: GatewayRef | None = None
    ingress_class: DnsName | None = None
    """By default the cluster's default class."""
    scheme: Literal["https", "http"] = "https"
    """With `http`, passwords and tokens cross the network in the clear."""
    tls: Tls | None = None
    """The Ingresses' certificates: by default the Secret `openstack-public-tls`."""
    hosts: Mapping[PublicName, DnsName | None] = {}
    """Names to replace `<name>.<domain>`, as in `horizon: web.example.org`. Null keeps an API private."""
    annotations: Mapping[LabelKey, str] = {}
    """For each Ingress or HTTPRoute."""

    def problems(self) -> Iterator[Problem]:
        owners: dict[str, str] = {}
        for name, host in self.hosts.items():
            if host and host.replace(".", "").isdigit():
                yield Problem(("hosts", name), "must be a DNS name, not an address")
            elif host and "." not in host:
                yield Problem(("hosts", name), f"must be the whole name, such as `{host}.example.org`")
            if host and owners.setdefault(host, name) != name:
                yield Problem(("hosts", name), f"`{host}` is already the name of {owners[host]}")
        if self.gateway and self.ingress_class:
            yield Problem(("ingress_class",), "contradicts `gateway`; give one of the two")
        if self.gateway and self.tls:
            yield Problem(("tls",), "a Gateway holds its own certificate; give it to the `gateway` chart")
        if self.scheme == "http" and self.tls:
            yield Problem(("tls",), "contradicts the scheme `http`")


def route(chart: Chart, pod: Pod, edge: Edge, host: str, service: str, port: int) -> None:
    """Send requests for `host` to a Service."""
    annotations = dict(edge.annotations)
    if edge.gateway:
        gateway = edge.gateway
        body = {
            "parentRefs": [
                present(name=gateway.name, namespace=gateway.namespace, sectionName=gateway.listener)
            ],
            "hostnames": [host],
            # Uploads and consoles last far longer than a gateway's usual limit.
            "rules": [{"backendRefs": [{"name": service, "port": port}], "timeouts": {"request": "0s"}}],
        }
        added = chart.add_for(pod, GATEWAY_API, "HTTPRoute", service, spec=body)
    else:
        backend = {"service": {"name": service, "port": {"number": port}}}
        rule = {"host": host, "http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]}}
        body = present(ingressClassName=edge.ingress_class, rules=[rule])
        if edge.scheme == "https":
            secret = certificate(chart, pod.key, edge.tls or DEFAULT_TLS, f"{service}-public", [host])
            body["tls"] = [{"hosts": [host], "secretName": secret}]
        added = chart.add_for(pod, "networking.k8s.io/v1", "Ingress", service, spec=body)
        # ingress-nginx refuses a body above 1 MiB, and so any image.
        annotations.setdefault("nginx.ingress.kubernetes.io/proxy-body-size", "0")
    if annotations:
        added["metadata"]["annotations"] = annotations
