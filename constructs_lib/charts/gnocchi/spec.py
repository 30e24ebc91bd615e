"""The settings of gnocchi."""

from collections.abc import Iterator

from constructs_lib.k8s.components import CronJob, Daemon, Positive
from constructs_lib.k8s.names import Word
from constructs_lib.k8s.storage import Storage
from constructs_lib.openstack.cloud import CephUser
from constructs_lib.openstack.components import Api, ApiServiceSpec
from constructs_lib.openstack.conf import Conf
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec


class CephMeasures(Spec, tag="ceph"):
    """Measures as objects in a Ceph pool."""

    pool: Word = "gnocchi.metrics"
    user: CephUser = "gnocchi"
    """The Ceph client."""


class FileMeasures(Storage, tag="file"):
    """Measures as files on a volume that all pods mount at once, of 20 GiB by default."""


class GnocchiDaemon(Daemon):
    """A DaemonSet on the control nodes."""

    conf: Conf = {}
    """Options for this component alone."""


class ResourceCleaner(CronJob):
    """Deletes resources that have ended, such as deleted servers, with all their measures."""

    after_days: Positive = 90


class GnocchiSpec(ApiServiceSpec):
    """The time-series database of OpenStack's telemetry. Give it an `image`: upstream builds none."""

    api: Api = Api()
    metricd: GnocchiDaemon = GnocchiDaemon()
    """Aggregates new measures."""
    statsd: GnocchiDaemon = GnocchiDaemon()
    """Takes measures in the statsd protocol, from any pod and with no login."""
    storage: CephMeasures | FileMeasures = CephMeasures()
    resource_cleaner: ResourceCleaner | None = None
    """On request, every night."""

    def problems(self) -> Iterator[Problem]:
        if self.logging:
            yield Problem(("logging",), "gnocchi does not use oslo.log; set `debug` in `conf.DEFAULT`")
