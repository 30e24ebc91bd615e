"""The settings of RabbitMQ."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from constructs_lib.k8s.components import Daemon, Job
from constructs_lib.k8s.names import Image
from constructs_lib.k8s.storage import Storage
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, text

Key = Annotated[str, text(r"\w+(\.[-\w]+)*", "a key of rabbitmq.conf, such as `log.console.level`")]
Value = Annotated[str, text(r"[^\x00-\x1f\x7f#]+", "one line without `#`, which starts a comment")]
Plugin = Annotated[str, text(r"[a-z]\w*", "a plugin's name, such as `rabbitmq_shovel`")]
_OWN = ("default_pass", "default_user", "definitions.", "listeners.tcp", "load_definitions")


class RabbitmqSpec(Spec):
    """RabbitMQ, as a single server. Its port and admin are those of `cloud.queue`."""

    image: Image = "docker.io/library/rabbitmq:4.1.6"
    conf: Mapping[Key, Value | bool | int | float | None] = {}
    """Lines of `rabbitmq.conf`, over the chart's. Null removes one."""
    plugins: list[Plugin] = []
    """Beside those for management and Prometheus."""
    storage: Storage = Storage()
    """5Gi by default."""
    server: Daemon = Daemon()
    credentials: Job = Job()
    """Creates the admin's Secret, unless `cloud.queue` names another."""

    def problems(self) -> Iterator[Problem]:
        for key in self.conf:
            if key.startswith(_OWN):
                yield Problem(("conf", key), "is set by the chart, from `cloud.queue`")
