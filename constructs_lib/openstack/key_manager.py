"""A service as a client of barbican."""

from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Layer
from constructs_lib.openstack.identity import auth_url


def key_manager(cloud: Cloud) -> Layer:
    """castellan's options. It calls barbican with the user's own token, so they hold no credential."""
    if not cloud.barbican:
        return {}
    return {
        "key_manager": {"backend": "barbican"},
        "barbican": {
            "auth_endpoint": auth_url(cloud),
            "barbican_endpoint_type": "internal",
            "barbican_region_name": cloud.region,
        },
    }
