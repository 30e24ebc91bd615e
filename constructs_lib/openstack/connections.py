"""A probe for workers that serve neither HTTP nor RPC."""

from constructs_lib.k8s.parts import Health, Script


def holds_connection(port: int) -> Health:
    """Ready while connected to the server, on this port, from which it takes its work.

    There is no liveness probe: these workers reconnect by themselves.
    """
    return Health(ready=Script("constructs_lib.openstack.scripts.connected", arguments=[str(port)]))
