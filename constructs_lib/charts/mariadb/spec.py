"""The settings of MariaDB."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from constructs_lib.k8s.components import Daemon, Job
from constructs_lib.k8s.names import Image
from constructs_lib.k8s.storage import Storage
from constructs_lib.openstack.cloud import Line
from constructs_lib.openstack.standalone import MARIADB_IMAGE
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, text

OptionName = Annotated[str, text(r"[a-z][a-z0-9_]*", "an option's name, with `_` between its words")]
_OWN = {"datadir", "init_file", "pid_file", "port", "socket"}


class MariadbSpec(Spec):
    """MariaDB, as a single server. Its port and admin are those of `cloud.database`."""

    image: Image = MARIADB_IMAGE
    """A newer one upgrades the data before it serves. There is no way back to an earlier series."""
    conf: Mapping[OptionName, Line | bool | int | float | None] = {}
    """Options of `mariadbd`, over the chart's. Null removes one."""
    storage: Storage = Storage()
    """10Gi by default."""
    server: Daemon = Daemon()
    credentials: Job = Job()
    """Creates the admin's Secret, unless `cloud.database` names another."""

    def problems(self) -> Iterator[Problem]:
        for name in self.conf:
            if name in _OWN:
                yield Problem(("conf", name), "is set by the chart; the port is `cloud.database.port`")
