"""TLS certificates: from a Secret of the user's, or from cert-manager."""

from collections.abc import Iterator, Sequence
from typing import Literal

from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.names import DnsName
from constructs_lib.k8s.objects import manifest
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec


class Tls(Spec):
    """Where a certificate comes from: give `secret` or `issuer`."""

    secret: DnsName | None = None
    """An existing Secret with `tls.crt` and `tls.key`, and `ca.crt` where our own pods are the clients."""
    issuer: DnsName | None = None
    """A cert-manager issuer."""
    issuer_kind: Literal["ClusterIssuer", "Issuer"] = "ClusterIssuer"

    def problems(self) -> Iterator[Problem]:
        if bool(self.secret) == bool(self.issuer):
            yield Problem((), "give exactly one of `secret` and `issuer`")

    def secret_of(self, name: str) -> str:
        """The Secret that holds the certificate of `name`."""
        return self.secret or f"{name}-tls"


def certificate(chart: Chart, key: str, tls: Tls, name: str, hosts: Sequence[str]) -> str:
    """Ask cert-manager for the certificate, unless the user has one. Returns the name of its Secret."""
    secret = tls.secret_of(name)
    if tls.issuer:
        issuer = {"group": "cert-manager.io", "kind": tls.issuer_kind, "name": tls.issuer}
        body = {"secretName": secret, "dnsNames": list(hosts), "issuerRef": issuer}
        labels = chart.labels("tls")
        chart.add(
            key, manifest("cert-manager.io/v1", "Certificate", secret, chart.namespace, labels, spec=body)
        )
    return secret
