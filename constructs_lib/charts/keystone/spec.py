"""The settings of keystone."""

from collections.abc import Iterator
from typing import Annotated, Literal

from constructs_lib.k8s.components import CronJob, Job, SecretRef
from constructs_lib.k8s.names import Word
from constructs_lib.openstack.cloud import Line
from constructs_lib.openstack.components import Api, DatabaseUser, QueueUser, ServiceSpec
from constructs_lib.openstack.conf import Conf
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, repeats, text

_LDAP_URL = r"ldaps?://[^\s,@]+"


class Ldap(Spec):
    """The directory that holds a domain's users and groups."""

    url: Annotated[str, text(f"{_LDAP_URL}(,{_LDAP_URL})*", "`ldap://` or `ldaps://` URLs, joined by commas")]
    suffix: Line
    """Such as `dc=example,dc=org`."""
    user: Line | None = None
    """The DN with which keystone binds: by default none."""
    password: SecretRef | None = None
    user_tree_dn: Line | None = None
    """By default `ou=Users` under the suffix."""
    group_tree_dn: Line | None = None
    """By default `ou=UserGroups` under the suffix."""
    ca: str | SecretRef | None = None
    """The certificates that sign the server's, as PEM. With these, an `ldap://` URL uses StartTLS."""

    def problems(self) -> Iterator[Problem]:
        if (self.user is None) != (self.password is None):
            yield Problem((), "give both `user` and `password`, or neither")
        if "ldap://" in self.url and "ldaps://" in self.url:
            yield Problem(("url",), "mixes `ldap://` and `ldaps://`; use one of the two")


class KeystoneDomain(Spec):
    """A domain beside `Default`. Taking it off the list never deletes it."""

    name: Word
    ldap: Ldap | None = None
    """By default its users are in keystone's database."""
    conf: Conf = {}
    """More options for the domain's own file, such as those of `[ldap]`."""

    def problems(self) -> Iterator[Problem]:
        if self.name.lower() == "default":
            yield Problem(("name",), "`Default` holds the admin, and stays in keystone's database")
        if self.conf and not self.ldap and not self.conf.get("identity", {}).get("driver"):
            yield Problem(("conf",), "needs `ldap`, or a driver in `identity: {driver: ...}`")


class KeySetup(Job):
    """Creates the fernet and credential keys, but never over a database that is in use."""

    replace_lost: list[Literal["fernet", "credential"]] = []
    """Keys that are lost for good. New fernet keys end all tokens; new credential keys, all credentials."""


class KeystoneSpec(ServiceSpec):
    """OpenStack Identity. The admin's name and password are in the cloud's `keystone`."""

    api: Api = Api()
    domains: list[KeystoneDomain] = []
    database: DatabaseUser = DatabaseUser()
    queue: QueueUser = QueueUser()
    """Only for notifications."""
    db_init: Job = Job()
    """Creates the database and its user."""
    db_sync: Job = Job()
    """Creates or expands the schema."""
    online_migrations: Job = Job()
    """Contracts the schema once the pods of a new image are ready."""
    rabbit_init: Job = Job()
    """Creates the virtual host and its user, when the cloud has notifications."""
    key_setup: KeySetup = KeySetup()
    bootstrap: Job = Job()
    """Creates the admin, the roles, keystone's catalog entry and the Secret `keystone-admin-clouds`."""
    fernet_rotate: CronJob = CronJob()
    """Rotates the keys of tokens, every 12 hours. `max_active_keys` follows from its schedule."""
    credential_rotate: CronJob = CronJob()
    """Rotates the keys of stored credentials, every month."""
    smoke_test: Job | None = None
    """On request: reads from the API once the pods of a new image are ready."""

    def problems(self) -> Iterator[Problem]:
        return repeats([domain.name.lower() for domain in self.domains], "domains", "name")
