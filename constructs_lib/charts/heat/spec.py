"""The settings of heat."""

from constructs_lib.k8s.components import CronJob, Job, Positive, SecretRef
from constructs_lib.openstack.cloud import Line
from constructs_lib.openstack.components import Api, ApiServiceSpec, QueueUser, Worker


class StackDomainUser(Job):
    """Creates the Keystone domain for the users that stacks need, and its admin."""

    domain: Line = "heat"
    user: Line = "heat-domain"
    password: SecretRef | None = None
    """By default generated, as `heat-domain-password`."""


class Trustee(Job):
    """Creates the user to whom a stack's owner delegates, so that heat can scale the stack later."""

    user: Line = "heat-trust"
    """Each stack's trust names this user, so it must not change."""
    password: SecretRef | None = None
    """By default generated, as `heat-trustee-password`."""


class StackPurge(CronJob):
    """Deletes the records of deleted stacks for good."""

    after_days: Positive = 90
    """How long a deleted stack stays visible."""


class HeatSpec(ApiServiceSpec):
    """OpenStack Orchestration."""

    api: Api = Api()
    cfn: Api = Api()
    """The CloudFormation API, which takes guests' signals and alarms' calls."""
    engine: Worker = Worker()
    queue: QueueUser = QueueUser()
    rabbit_init: Job = Job()
    """Creates the virtual host and its user."""
    encryption_key: SecretRef | None = None
    """32 characters that encrypt stacks' credentials: by default generated, as `heat-encryption-key`."""
    key_setup: Job = Job()
    """Generates that key, but never over a database that holds stacks."""
    domain_user: StackDomainUser = StackDomainUser()
    trusts: Trustee = Trustee()
    engine_cleaner: CronJob = CronJob()
    """Removes the records of engines that are gone, every hour."""
    purge: StackPurge | None = None
    """On request, every night."""
