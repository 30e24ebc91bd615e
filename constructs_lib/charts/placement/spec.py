"""The settings of placement."""

from constructs_lib.k8s.components import Job
from constructs_lib.openstack.components import Api, ApiServiceSpec


class PlacementSpec(ApiServiceSpec):
    """OpenStack Placement, which tracks what each host has and what is taken."""

    api: Api = Api()
    online_migrations: Job = Job()
    """Migrates data once the pods of a new image are ready."""
