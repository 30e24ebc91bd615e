"""The settings of neutron."""

from typing import Literal

from constructs_lib.k8s.components import Job
from constructs_lib.openstack.components import Api, ApiServiceSpec, QueueUser, Worker


class NeutronSpec(ApiServiceSpec):
    """OpenStack Networking."""

    backend: Literal["openvswitch", "none"] = "openvswitch"
    """ML2's mechanism driver, with its agents. `none` has neither, and leaves the driver to `conf`."""
    server: Api = Api()
    rpc_server: Worker = Worker()
    """Answers the agents."""
    periodic_workers: Worker = Worker()
    """Moves networks and routers away from dead agents, and expires quota reservations."""
    queue: QueueUser = QueueUser()
    rabbit_init: Job = Job()
    """Creates the virtual host and its user."""
