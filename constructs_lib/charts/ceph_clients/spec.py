"""The settings of the pods that connect a cloud to Ceph."""

from constructs_lib.k8s.components import Job, Replicated
from constructs_lib.spec.struct import Spec


class CephClientsSpec(Spec):
    """What `cloud.ceph.rook` or `cloud.ceph.admin_key` adds to a site. List it only to change its pods."""

    sync: Replicated = Replicated()
    """With Rook: copies the clients' keys and the monitors' addresses, and follows their changes."""
    set_up: Job = Job()
    """With an admin key: creates the pools and clients that are missing."""
