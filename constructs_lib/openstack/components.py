"""The settings that OpenStack services and their components share."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

from constructs_lib.k8s.components import (
    Daemon,
    Exposure,
    Job,
    Positive,
    Replicated,
    SecretRef,
)
from constructs_lib.k8s.daemon_sets import NodeOverride
from constructs_lib.k8s.names import DnsLabel, Image
from constructs_lib.k8s.node_groups import overlaps
from constructs_lib.openstack.cloud import Line, Release
from constructs_lib.openstack.conf import Conf, Scalar
from constructs_lib.openstack.logs import Logging
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, text

SqlName = Annotated[str, text(r"[A-Za-z0-9_-]{1,32}", "up to 32 letters, digits, `_` and `-`")]
FileName = Annotated[
    str, text(r"\w[-\w.]*(/\w[-\w.]*)*", "a relative path of letters, digits, `-`, `_` and `.`", 200)
]


class Worker(Replicated):
    """A Deployment of a service."""

    conf: Conf = {}
    """Options for this component alone."""


class Proxy(Worker):
    """A Deployment with a Service."""

    service: Exposure = Exposure()


class Api(Proxy):
    """A Deployment of a WSGI application, with a Service."""

    processes: Positive = 2
    """Requests that each pod serves at once."""


class Override(NodeOverride):
    """Settings for some nodes. A node goes to the entry with its host, else the last with its labels."""

    conf: Conf = {}


class Agent(Daemon):
    """A DaemonSet of a service."""

    conf: Conf = {}
    """Options for this component alone."""
    overrides: Sequence[Override] = []
    """Each becomes a DaemonSet of its own."""

    def problems(self) -> Iterator[Problem]:
        return overlaps(self.overrides, "overrides")


class DatabaseUser(Spec):
    """A service's account on the database server."""

    user: SqlName | None = None
    """By default the service's name."""
    password: SecretRef | None = None
    """By default generated, as `<service>-database-password`."""
    names: Mapping[str, SqlName] = {}
    """Other names for its databases, by their default names."""


class QueueUser(Spec):
    """A service's account on RabbitMQ."""

    user: SqlName | None = None
    """By default the service's name, like `vhost`."""
    password: SecretRef | None = None
    """By default generated, as `<service>-queue-password`."""
    vhost: SqlName | None = None


class KeystoneUser(Spec):
    """A service's account in Keystone."""

    user: Line | None = None
    """By default the service's name."""
    password: SecretRef | None = None
    """By default generated, as `<service>-keystone-password`."""
    project: Line = "service"
    domain: Line = "service"
    cache_key: SecretRef | None = None
    """Encrypts the tokens that the API keeps in memcached: by default generated."""


class ServiceSpec(Spec):
    """What every OpenStack service has."""

    release: Release | None = None
    """This service's OpenStack release, to upgrade one service at a time."""
    image: Image | None = None
    """The image of all components. A new one runs the schema's migration before any pod."""
    upgrade_check: bool = True
    """False lets a new image go ahead without `<service>-status upgrade check`."""
    release_name: DnsLabel | None = None
    """The Helm release whose workloads this chart takes over. It is in their selectors."""
    conf: Conf = {}
    """The service's config file, for every component."""
    policy: Mapping[Line, str] = {}
    """Rules that replace the service's default policy."""
    logging: Logging | None = None
    """By default oslo.log's own: text, at `INFO`."""
    paste: Mapping[Line, Mapping[Line, Scalar | None]] = {}
    """Changes to the image's paste file, by section. Null removes a key."""
    files: Mapping[FileName, str | SecretRef] = {}
    """More files under `/etc/<service>`."""
    credentials: Job = Job()
    """Creates the Secrets that the site does not name."""


class ApiServiceSpec(ServiceSpec):
    """A service with a database and an entry in Keystone's catalog."""

    database: DatabaseUser = DatabaseUser()
    keystone: KeystoneUser = KeystoneUser()
    db_init: Job = Job()
    """Creates the databases and their user."""
    db_sync: Job = Job()
    """Creates or migrates the schema."""
    ks_user: Job = Job()
    """Creates the service's user in Keystone."""
    ks_endpoints: Job = Job()
    """Enters the service in Keystone's catalog."""
    smoke_test: Job | None = None
    """On request: reads from the API once the pods of a new image are ready."""
