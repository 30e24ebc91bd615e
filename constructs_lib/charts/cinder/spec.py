"""The settings of cinder."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated

from constructs_lib.k8s.components import CronJob, Job, Positive, SecretRef, overlapping
from constructs_lib.k8s.names import AbsolutePath, Host, Network, Word
from constructs_lib.openstack.catalogue import lookup, sections
from constructs_lib.openstack.cloud import CephUser, Line, Url
from constructs_lib.openstack.components import Api, ApiServiceSpec, QueueUser, Worker
from constructs_lib.openstack.conf import Options, is_literal_secret, section_problems
from constructs_lib.spec.errors import Problem, not_among
from constructs_lib.spec.passwords import REFUSAL
from constructs_lib.spec.struct import Spec, text

ServiceHost = Annotated[str, text(r"\w[-\w.:]*", "a name of letters, digits, `-`, `_`, `.` and `:`", 128)]
Driver = Annotated[str, text(r"\w+(\.\w+)+", "a Python class with its module")]


class Backend(Spec, tag_field="type"):
    """What every backend has."""

    backend_name: Line | None = None
    """What volume types ask for: by default its own name. Backends with one name share the volumes."""
    options: Options = {}
    """More options for its section of `cinder.conf`. Only the pod that serves it gets them."""


class RbdBackend(Backend, tag="rbd"):
    """A pool of the cloud's Ceph cluster."""

    pool: Word = "cinder.volumes"
    user: CephUser = "cinder"
    """The Ceph client."""


class NfsBackend(Backend, tag="nfs"):
    """Files on an NFS export."""

    server: Host
    path: AbsolutePath
    mount_options: Line | None = None


class LvmBackend(Backend, tag="lvm"):
    """A volume group on one node, exported by iSCSI. It gets a Deployment of its own there."""

    node: Word
    """The value of the node's label `kubernetes.io/hostname`."""
    volume_group: Word = "cinder-volumes"
    """It must exist."""
    network: Network | None = None
    """Where the iSCSI target listens: by default on the Node's address."""


class DriverBackend(Backend, tag="driver"):
    """Any other driver, set up by `options`."""

    driver: Driver
    privileged: bool = True
    """Most drivers attach a volume to their own host to copy an image. False is for one that never does."""


if TYPE_CHECKING:
    # What mypy infers for a variable that holds backends of several types.
    AnyBackend = Backend
else:
    AnyBackend = RbdBackend | NfsBackend | LvmBackend | DriverBackend


class VolumeCluster(Spec):
    """Several cinder-volume pods that serve the same backends at once."""

    locks: Line | SecretRef
    """The tooz URL of the lock server, such as `etcd3+http://etcd:2379`, or a Secret that holds it."""
    name: ServiceHost = "cinder-volume"
    """Volumes belong to this name, so it must not change."""

    def problems(self) -> Iterator[Problem]:
        if is_literal_secret("cinder", "coordination", "backend_url", self.locks):
            yield Problem(("locks",), REFUSAL)
        elif isinstance(self.locks, str) and self.locks.startswith(("file:", "ipc:")):
            yield Problem(("locks",), "such locks hold within one pod only; name a lock server")


class RbdBackups(Spec, tag_field="type", tag="rbd"):
    """Backups in a pool of the cloud's Ceph cluster."""

    pool: Word = "cinder.backups"
    user: CephUser = "cinderbackup"
    """The Ceph client."""


class SwiftBackups(Spec, tag_field="type", tag="swift"):
    """Backups in each user's own account of the catalog's object store."""


class S3Backups(Spec, tag_field="type", tag="s3"):
    """Backups in an S3 bucket."""

    url: Url
    bucket: Word = "volumebackups"
    access_key: SecretRef
    secret_key: SecretRef


class NfsBackups(Spec, tag_field="type", tag="nfs"):
    """Backups on an NFS export."""

    server: Host
    path: AbsolutePath


class VolumeBackup(Worker):
    """cinder-backup: one pod."""

    target: RbdBackups | SwiftBackups | S3Backups | NfsBackups | None = None
    """Where backups go: by default to Ceph if a backend is RBD, else to Swift."""


class VolumeType(Spec):
    """A volume type. What is unset here is left as it is."""

    backend: Line | None = None
    """The `backend_name` of the backends that hold its volumes."""
    description: Line | None = None
    public: bool | None = None
    """Whether every project can use it. A new type is public."""
    properties: Mapping[Line, Line] = {}
    """Its extra specs."""


class VolumePurge(CronJob):
    """Deletes the database rows of deleted volumes for good."""

    after_days: Positive = 30


class CinderSpec(ApiServiceSpec):
    """OpenStack Block Storage."""

    backends: Mapping[Word, AnyBackend] = {}
    """By name. Volumes belong to the name, so it must not change. With none, one RBD backend, `rbd1`."""
    host: ServiceHost = "cinder-volume-worker"
    """What the volume and backup services call themselves. Volumes belong to it, so it must not change."""
    cluster: VolumeCluster | None = None
    """Needed for more than one replica of `volume`, which then is a StatefulSet."""
    volume_types: Mapping[Line, VolumeType] | None = None
    """Created and updated, never deleted. By default there is one for each `backend_name`."""
    api: Api = Api()
    scheduler: Worker = Worker()
    volume: Worker = Worker()
    """One pod, or two in a `cluster`."""
    backup: VolumeBackup = VolumeBackup()
    queue: QueueUser = QueueUser()
    rabbit_init: Job = Job()
    """Creates the virtual host and its user."""
    internal_tenant: Job = Job()
    """Creates the project and user `internal_cinder`, which own the cache of images."""
    bootstrap: Job = Job()
    """Sets up the volume types, and lifts the quota of the internal tenant."""
    online_migrations: Job = Job()
    """Migrates the data, once every pod runs the new image."""
    volume_usage_audit: CronJob = CronJob()
    """Sends a notification for each volume, snapshot and backup, every hour."""
    service_cleaner: CronJob = CronJob()
    """Removes the records of schedulers that are gone, every hour."""
    purge: VolumePurge | None = None
    """On request, every night."""

    @property
    def all_backends(self) -> Mapping[str, AnyBackend]:
        return self.backends or {"rbd1": RbdBackend()}

    @property
    def backend_names(self) -> list[str]:
        return sorted({each.backend_name or name for name, each in self.all_backends.items()})

    def problems(self) -> Iterator[Problem]:
        options = {name: each.options for name, each in self.backends.items()}
        yield from section_problems("cinder", "backends", options)
        for name, kind in (self.volume_types or {}).items():
            if kind.backend and kind.backend not in self.backend_names:
                message = not_among(kind.backend, self.backend_names, "backend name")
                yield Problem(("volume_types", name, "backend"), message)
        for path, conf in ((("conf",), self.conf), (("volume", "conf"), self.volume.conf)):
            for option, field in (("host", "host"), ("cluster", "cluster"), ("enabled_backends", "backends")):
                if option in conf.get("DEFAULT", {}):
                    yield Problem((*path, "DEFAULT", option), f"follows from `{field}`; set that instead")
            for section, given in conf.items():
                if self._is_unread(section, given):
                    yield Problem((*path, section), not_among(section, self.all_backends, "backend"))
        default = self.conf.get("DEFAULT", {}).get("default_volume_type")
        if (
            self.volume_types
            and isinstance(default, str)
            and default not in ("__DEFAULT__", *self.volume_types)
        ):
            message = not_among(default, self.volume_types, "name in `volume_types`")
            yield Problem(("conf", "DEFAULT", "default_volume_type"), message)
        # On starting, a service fails or redoes all unfinished work under its name, another pod's too.
        clash = "two pods of one name would undo each other's work"
        yield from overlapping(self.backup, "backup", f"{clash}; raise `backup_workers` in its `conf`")
        if not self.cluster:
            yield from overlapping(self.volume, "volume", f"{clash}; set `cluster`, with a lock server")
            return
        if self.volume.autoscale:
            yield Problem(
                ("volume", "autoscale"), "could stop a pod in the middle of its work; set `replicas`"
            )
        for name, backend in self.backends.items():
            if isinstance(backend, NfsBackend | LvmBackend):
                yield Problem(("backends", name), "cinder cannot run this driver in a `cluster`")

    def _is_unread(self, section: str, options: Options) -> bool:
        """A driver's options outside any backend. Only vendors' drivers read such sections, for replicas."""
        if any(isinstance(each, DriverBackend) for each in self.backends.values()):
            return False
        if section.lower() in map(str.lower, (*sections("cinder"), *self.all_backends)):
            return False
        return any(lookup("cinder", "backend_defaults", name) for name in options)
