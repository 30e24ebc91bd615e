"""Where each API is, so that charts find each other without importing each other."""

from typing import NamedTuple

from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.components import Exposure
from constructs_lib.k8s.parts import Part, Pod, ServiceWait
from constructs_lib.k8s.workloads import service
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.edge import PublicName, route


class Endpoint(NamedTuple):
    service: str
    """The Kubernetes Service."""
    port: int
    public_name: PublicName | None
    """The first part of its public host name. None for an API that is never public."""
    path: str = ""

    def url(self, cloud: Cloud) -> str:
        return f"http://{cloud.host(self.service)}:{self.port}{self.path}"

    def public_host(self, cloud: Cloud) -> str | None:
        if not (cloud.domain and self.public_name):
            return None
        return cloud.edge.hosts.get(self.public_name, f"{self.public_name}.{cloud.domain}")

    def public_url(self, cloud: Cloud) -> str:
        host = self.public_host(cloud)
        return f"{cloud.edge.scheme}://{host}{self.path}" if host else self.url(cloud)

    def serve(self, chart: Chart, cloud: Cloud, pod: Pod, exposure: Exposure) -> None:
        """Add its Service and, in a cloud with a domain, its route."""
        service(chart, pod, exposure, name=self.service)
        if host := self.public_host(cloud):
            route(chart, pod, cloud.edge, host, self.service, self.port)

    @property
    def wait(self) -> Part:
        return Part(waits=[ServiceWait(self.service)])


KEYSTONE = Endpoint("keystone-api", 5000, "keystone", "/v3")
GLANCE = Endpoint("glance-api", 9292, "glance")
PLACEMENT = Endpoint("placement-api", 8778, "placement")
NOVA = Endpoint("nova-api", 8774, "nova", "/v2.1")
NOVA_METADATA = Endpoint("nova-metadata", 8775, None)
NEUTRON = Endpoint("neutron-server", 9696, "neutron")
CINDER = Endpoint("cinder-api", 8776, "cinder", "/v3")
HEAT = Endpoint("heat-api", 8004, "heat", "/v1/%(project_id)s")
HEAT_CFN = Endpoint("heat-cfn", 8000, "cloudformation", "/v1")
HORIZON = Endpoint("horizon-int", 80, "horizon")
BARBICAN = Endpoint("barbican-api", 9311, "barbican")
IRONIC = Endpoint("ironic-api", 6385, "ironic")
GNOCCHI = Endpoint("gnocchi-api", 8041, "gnocchi")
AODH = Endpoint("aodh-api", 8042, "aodh")
S3 = Endpoint("ceph-rgw", 8088, "radosgw")
SWIFT = S3._replace(path="/swift/v1/AUTH_%(project_id)s")
