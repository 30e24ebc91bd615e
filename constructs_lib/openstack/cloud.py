"""What the charts of one cloud share."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from msgspec import Meta

from constructs_lib.k8s.certificates import Tls
from constructs_lib.k8s.chart import Chart, Defaults
from constructs_lib.k8s.components import PullPolicy, SecretRef
from constructs_lib.k8s.names import DnsLabel, DnsName, Host, Image, Network, Port, Word, slug
from constructs_lib.k8s.types import Labels
from constructs_lib.openstack.ceph_pools import CephPool, InRook, caps, pool_problems, with_defaults
from constructs_lib.openstack.edge import Edge
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, text

Release = Annotated[str, text(r"20\d\d\.[12]", "an OpenStack release, such as `2026.1`")]
Url = Annotated[str, text(r"https?://[^\s/@]+(/\S*)?", "an http or https URL with no password in it")]
Line = Annotated[str, text(r"[^\x00-\x1f\x7f]+", "one line of text")]
Uuid = Annotated[str, text(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "a UUID in lower case")]
Server = Annotated[
    str, text(r"([-\w.]+|\[[0-9a-fA-F:.]+\])(:\d{1,5})?", "`host`, `host:port` or `[IPv6]:port`")
]
Remote = Annotated[
    str, text(r"(ssl|tcp):([-\w.]+|\[[0-9a-fA-F:.]+\]):\d{1,5}", "`ssl:host:port` or `tcp:host:port`")
]
CephUser = Annotated[
    str, text(r"(?!client\.|[-_.])[-\w.]*[A-Za-z0-9]", "a Ceph client's name without `client.`", 63)
]

CONTROL_NODES = {"openstack-control-plane": "enabled"}
COMPUTE_NODES = {"openstack-compute-node": "enabled"}
PRIVATE_SERVICES = ("mariadb", "memcached", "ovn-", "rabbitmq")
"""How the names start of the Services that are for the cloud's own pods alone."""
SERVICE_USER = 42424
"""The user of every service's image."""


class Images(Spec):
    """Where images come from. A service's image is `<registry>/<service>:<release>-<distribution>`."""

    registry: Image = "quay.io/airshipit"
    distribution: Word = "ubuntu_noble"
    pull_policy: PullPolicy = "IfNotPresent"
    entrypoint: Image | None = None
    """kubernetes-entrypoint, with which pods wait."""
    client: Image | None = None
    """The image of the set-up Jobs: Python with PyMySQL, keystoneauth and cryptography."""


def _not_ours_to_issue(tls: Tls | None, other_server: object) -> Iterator[Problem]:
    if tls and tls.issuer and other_server:
        yield Problem(("tls", "issuer"), "is for this library's own server; name a `secret` with `ca.crt`")


class Database(Spec):
    """The MariaDB or MySQL server: by default that of the `mariadb` chart."""

    host: Host | None = None
    """An external server."""
    operator: DnsLabel | None = None
    """A MariaDB of mariadb-operator in the cloud's namespace, with Galera or replication."""
    port: Port = 3306
    admin_user: Line = "root"
    """Creates the databases and their users."""
    admin_password: SecretRef = SecretRef(secret="mariadb-root-password")
    """With `operator`, by default the Secret `<operator>-root`."""
    tls: Tls | None = None
    """Connect by TLS, trusting the Secret's `ca.crt`. The `mariadb` chart then accepts nothing else."""

    def problems(self) -> Iterator[Problem]:
        yield from _not_ours_to_issue(self.tls, self.host or self.operator)
        if self.host and self.operator:
            yield Problem(("operator",), "contradicts `host`; give one of the two")


class Queue(Spec):
    """RabbitMQ: by default that of the `rabbitmq` chart."""

    hosts: list[Host] = []
    """External servers."""
    operator: DnsLabel | None = None
    """A RabbitmqCluster of the cluster operator in the cloud's namespace. Its default user is the admin."""
    port: Port | None = None
    """5672, or 5671 with `tls`."""
    management_url: Url | None = None
    """The management API: by default port 15672 of the first host, or 15671 with `tls`."""
    tls: Tls | None = None
    """Connect by TLS, trusting the Secret's `ca.crt`. The `rabbitmq` chart then accepts nothing else."""
    admin_user: Line | SecretRef = "admin"
    """Creates the virtual hosts and their users."""
    admin_password: SecretRef = SecretRef(secret="rabbitmq-admin-password")
    quorum_queues: bool = True
    """Queues that survive the loss of a server. RabbitMQ cannot change the type of a queue that exists."""
    options: Mapping[Word, bool | int | Word] = {}
    """Switches and numbers of `[oslo_messaging_rabbit]`, for every service."""
    notifications_vhost: Word = "notifications"
    """The virtual host that all services share for notifications."""

    @property
    def amqp_port(self) -> int:
        return self.port or (5671 if self.tls else 5672)

    @property
    def management_port(self) -> int:
        return 15671 if self.tls else 15672

    def problems(self) -> Iterator[Problem]:
        yield from _not_ours_to_issue(self.tls, self.hosts or self.operator)
        if self.hosts and self.operator:
            yield Problem(("operator",), "contradicts `hosts`; give one of the two")
        if self.operator and self.admin_user != "admin" and self.admin_password == Queue().admin_password:
            yield Problem(("admin_user",), "needs `admin_password`; without both, the operator's is used")


class Cache(Spec):
    """memcached: by default that of the `memcached` chart."""

    hosts: list[Host] = []
    """External servers."""
    port: Port = 11211


class Identity(Spec):
    """Keystone: by default that of the `keystone` chart."""

    url: Url | None = None
    """An external Keystone, with its `/v3`."""
    admin_user: Line = "admin"
    """Creates the service users and catalog entries."""
    admin_password: SecretRef = SecretRef(secret="keystone-admin-password")
    admin_project: Line = "admin"
    admin_domain: Line = "Default"


class Ceph(Spec):
    """The Ceph cluster that holds images and volumes."""

    rook: InRook | None = None
    """Rook runs it. Pools and clients are declared there, and their keys and the monitors are copied here."""
    mon_hosts: list[Server] = []
    """Or the monitors of an external one. With neither, you provide `config_map`."""
    config_map: DnsName = "ceph-etc"
    """Where pods find `ceph.conf`, unless there are `mon_hosts`."""
    admin_key: SecretRef | None = None
    """With which one Job creates pools and clients in an external cluster. Without it, you provide `keys`."""
    admin_user: CephUser = "admin"
    pools: Mapping[Word, CephPool | None] = {}
    """Over `cinder.volumes`, `cinder.backups`, `glance.images` and `vms`. Null leaves one out."""
    keys: Mapping[CephUser, SecretRef] = {}
    """The cephx key of each client: by default `key` in the Secret `ceph-client-<client>`."""
    secret_uuid: Uuid = "457eb676-33da-42ec-9a8c-9293d545c337"
    """The name under which libvirt knows the key for volumes. Guests refer to it, so it must not change."""

    @property
    def is_managed(self) -> bool:
        """Whether the site makes the pools and clients."""
        return bool(self.rook or self.admin_key)

    @property
    def all_pools(self) -> dict[str, CephPool]:
        return with_defaults(self.pools)

    @property
    def caps(self) -> dict[str, dict[str, list[str]]]:
        return caps(self.all_pools)

    def problems(self) -> Iterator[Problem]:
        for field in ("mon_hosts", "admin_key"):
            if self.rook and getattr(self, field):
                yield Problem((field,), "is for an external cluster, and contradicts `rook`")
        if self.is_managed:
            yield from pool_problems(self.all_pools, in_rook=bool(self.rook))
            for client in sorted(self.keys.keys() & self.caps.keys()):
                yield Problem(
                    ("keys", client), "this client is made by the site, which also writes its Secret"
                )
        elif self.pools:
            yield Problem(("pools",), "only `rook` or `admin_key` lets the site make pools")

    def key(self, client: str) -> SecretRef:
        return self.keys.get(client) or SecretRef(secret=f"ceph-client-{slug(client)}", key="key")


class NetworkPolicies(Spec):
    """Closes every pod to all but its clients. Outgoing traffic stays open."""

    node_networks: Annotated[list[Network], Meta(min_length=1)]
    """Where the nodes' addresses are. Agents on the host's network reach the queue from these."""


class OvnDatabases(Spec):
    """OVN's databases: by default those of the `ovn` chart, over TLS."""

    members: Literal[1, 3, 5] = 3
    """Of each of the chart's clusters. It can grow; to shrink it, follow the chart's page."""
    northbound: list[Remote] = []
    """External servers."""
    southbound: list[Remote] = []
    tls: Tls | None = None
    """The certificate of clients and of our servers, with its `ca.crt`: by default generated."""

    def problems(self) -> Iterator[Problem]:
        if bool(self.northbound) != bool(self.southbound):
            yield Problem((), "give both `northbound` and `southbound`, or neither")
        if self.northbound and self.members != OvnDatabases().members:
            yield Problem(("members",), "is for the `ovn` chart's servers, but `northbound` names others")
        secure = any(each.startswith("ssl:") for each in (*self.northbound, *self.southbound))
        if self.northbound and secure != bool(self.tls):
            yield Problem(("tls",), "is needed for `ssl:` servers" if secure else "has no `ssl:` server")


class Cloud(Spec):
    """What charts share."""

    namespace: DnsLabel = "openstack"
    create_namespaces: bool = True
    """Add a Namespace object for each namespace that the charts use."""
    region: Line = "RegionOne"
    release: Release = "2026.1"
    """The OpenStack release. This default never changes, so only you move a cloud to another one."""
    images: Images = Images()
    domain: DnsName | None = None
    """Publishes each API as `<name>.<domain>`. Without it, the APIs are known only inside the cluster."""
    edge: Edge = Edge()
    network_policies: NetworkPolicies | None = None
    cluster_domain: DnsName = "cluster.local"
    ip_family: Literal["IPv4", "IPv6"] = "IPv4"
    """That of the pods' addresses, on which the APIs listen."""
    host_names: Literal["node", "short", "fqdn"] = "node"
    """What agents call their host: the Node's name, the host name, or its fully qualified form."""
    database: Database = Database()
    queue: Queue = Queue()
    cache: Cache = Cache()
    keystone: Identity = Identity()
    ceph: Ceph = Ceph()
    ovn: OvnDatabases = OvnDatabases()
    metadata_secret: SecretRef | None = None
    """With which neutron signs guests' metadata requests for nova: by default generated."""
    barbican: bool = False
    """nova, cinder and glance keep the keys of encrypted volumes in barbican."""
    notifications: bool = False
    """The services report what they do, for ceilometer. With no reader, the reports pile up in RabbitMQ."""

    def problems(self) -> Iterator[Problem]:
        if self.edge != Edge() and not self.domain:
            yield Problem(("edge",), "has no effect without a `domain`")
        if self.queue.management_url and not self.queue.hosts:
            yield Problem(("queue", "management_url"), "is for external servers, but `hosts` names none")

    @property
    def any_address(self) -> str:
        return "::" if self.ip_family == "IPv6" else "0.0.0.0"

    def image(self, name: str, release: str | None = None) -> str:
        return f"{self.images.registry}/{name}:{release or self.release}-{self.images.distribution}"

    def host(self, service: str) -> str:
        """The DNS name of a Service of this cloud."""
        return f"{service}.{self.namespace}.svc.{self.cluster_domain}"

    def chart(
        self,
        name: str,
        *,
        image: str,
        namespace: str | None = None,
        release_name: str | None = None,
        application: str = "",
        user: int = SERVICE_USER,
        nodes: Labels = CONTROL_NODES,
    ) -> Chart:
        """An empty chart of this cloud."""
        images = self.images
        defaults = Defaults(
            namespace=namespace or self.namespace,
            cloud=self.namespace,
            release_name=release_name or name,
            application=application or name,
            image=image,
            wait_image=images.entrypoint
            or f"{images.registry}/kubernetes-entrypoint:latest-{images.distribution}",
            python_image=images.client or self.image("openstack-client"),
            pull_policy=images.pull_policy,
            user=user,
            nodes=nodes,
        )
        return Chart(name, defaults)
