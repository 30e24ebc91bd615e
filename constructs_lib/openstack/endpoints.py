"""Where each API is, so that charts find each other without importing each other."""

from typing import NamedTuple

from constructs_lib.k8s.parts import Part, ServiceWait
from constructs_lib.openstack.cloud import Cloud


class Endpoint(NamedTuple):
    service: str
    """The Kubernetes Service."""
    port: int
    public_name: str
    """The first part of its public host name."""
    path: str = ""

    def url(self, cloud: Cloud) -> str:
        return f"http://{cloud.host(self.service)}:{self.port}{self.path}"

    def public_url(self, cloud: Cloud) -> str:
        return self.url(cloud)

    @property
    def wait(self) -> Part:
        return Part(waits=[ServiceWait(self.service)])


KEYSTONE = Endpoint("keystone-api", 5000, "keystone", "/v3")
GLANCE = Endpoint("glance-api", 9292, "glance")
PLACEMENT = Endpoint("placement-api", 8778, "placement")
NOVA = Endpoint("nova-api", 8774, "nova", "/v2.1")
NOVA_METADATA = Endpoint("nova-metadata", 8775, "")
NEUTRON = Endpoint("neutron-server", 9696, "neutron")
CINDER = Endpoint("cinder-api", 8776, "cinder", "/v3")
