"""The settings of barbican."""

from constructs_lib.k8s.components import Job, SecretRef
from constructs_lib.openstack.components import Api, ApiServiceSpec, QueueUser, Worker


class BarbicanSpec(ApiServiceSpec):
    """OpenStack Key Manager."""

    api: Api = Api()
    worker: Worker | None = None
    """On request: fills orders for new keys, which the API otherwise does itself. It needs RabbitMQ."""
    queue: QueueUser = QueueUser()
    rabbit_init: Job = Job()
    """Creates the worker's virtual host and its user."""
    encryption_key: SecretRef | None = None
    """The key-encryption key, 32 bytes in base64: by default generated, as `barbican-encryption-key`."""
    old_encryption_keys: list[SecretRef] = []
    """Earlier keys, which only decrypt."""
    key_setup: Job = Job()
    """Generates the key, but never over a database that holds secrets."""
