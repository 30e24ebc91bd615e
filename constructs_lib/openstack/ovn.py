"""How pods reach OVN's databases."""

from typing import NamedTuple

from constructs_lib.k8s.certificates import certificate
from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.parts import Part, ServiceWait, secret_files
from constructs_lib.openstack.cloud import Cloud

TLS = "/etc/ovn/tls"
KEY, CERTIFICATE, AUTHORITY = (f"{TLS}/{name}" for name in ("tls.key", "tls.crt", "ca.crt"))
TLS_ARGUMENTS = [f"--private-key={KEY}", f"--certificate={CERTIFICATE}", f"--ca-cert={AUTHORITY}"]


class Database(NamedTuple):
    key: str
    """Its field in `cloud.ovn` and in the chart's spec."""
    short: str
    port: int
    raft_port: int

    @property
    def service(self) -> str:
        """Not OpenStack-Helm's name, so that ours never takes the place of a database with data."""
        return f"ovn-{self.short}"

    def remotes(self, cloud: Cloud) -> list[str]:
        # Most clients need the leader, which they might never reach through one Service for all members.
        members = (cloud.host(f"{self.service}-{index}") for index in range(cloud.ovn.members))
        return getattr(cloud.ovn, self.key) or [f"ssl:{each}:{self.port}" for each in members]

    def running(self, cloud: Cloud) -> Part:
        return Part() if cloud.ovn.northbound else Part(waits=[ServiceWait(self.service)])


NORTHBOUND = Database("northbound", "nb", 6641, 6643)
SOUTHBOUND = Database("southbound", "sb", 6642, 6644)


def ovn_certificate(chart: Chart, cloud: Cloud) -> Part | None:
    """Mounts the certificate, unless the servers have no TLS. Call it once for a chart."""
    if tls := cloud.ovn.tls:
        name = "ovn" if chart.name == "ovn" else f"{chart.name}-ovn"
        secret = certificate(chart, "", tls, name, [name])
    elif cloud.ovn.northbound:
        return None
    else:
        secret = chart.credential(None, "ovn-authority", "authority").secret
    return Part(volumes=[secret_files(secret, TLS)])
