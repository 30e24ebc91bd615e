"""The settings of ceilometer."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

from msgspec import Meta

from constructs_lib.k8s.components import Job, Positive, SecretRef
from constructs_lib.k8s.names import AbsolutePath, Word
from constructs_lib.openstack.cloud import Line
from constructs_lib.openstack.components import Agent, KeystoneUser, QueueUser, ServiceSpec, Worker
from constructs_lib.openstack.conf import merge
from constructs_lib.spec.errors import Problem, not_among
from constructs_lib.spec.passwords import REFUSAL, holds_password
from constructs_lib.spec.struct import Spec, text

Pattern = Annotated[str, text(r"!?[-\w.:*?]+", "a name, with `*` as a wildcard and `!` in front to exclude")]
Patterns = Annotated[Sequence[Pattern], Meta(min_length=1)]
SCHEMES = "file gnocchi http https notifier opentelemetryhttp prometheus tcp udp zaqar"
GNOCCHI = "gnocchi://?enable_filter_project=false"
"""The filter is for a gnocchi that stores in Swift, and hides all that a whole project uses."""


def _contradictions(patterns: Sequence[str], field: str) -> Iterator[Problem]:
    """What ceilometer refuses when it starts."""
    named = [each for each in patterns if each[0] not in "!*"]
    if named and any(each == "*" or each[0] == "!" for each in patterns):
        yield Problem((field,), f"`{named[0]}` cannot stand beside `*` or an exclusion; give only one kind")


class MeterPoll(Spec):
    """Meters to poll. Each agent takes those that it can read."""

    meters: Patterns
    interval: Positive = 300
    """In seconds. ceilometer's archive policies in gnocchi keep one measure for every 300."""
    resources: list[Line] = []
    """What to poll, for meters that do not find their own."""

    def problems(self) -> Iterator[Problem]:
        return _contradictions(self.meters, "meters")


class TelemetryPipeline(Spec):
    """Where samples or events go."""

    match: Patterns = ("*",)
    """Names of meters, or types of events."""
    publishers: Annotated[Sequence[str | SecretRef], Meta(min_length=1)] = (GNOCCHI,)
    """URLs. One with a password in it comes from a Secret."""

    def problems(self) -> Iterator[Problem]:
        yield from _contradictions(self.match, "match")
        for index, each in enumerate(self.publishers):
            if isinstance(each, str) and holds_password(each):
                yield Problem(("publishers", index), REFUSAL)
            elif isinstance(each, str) and (scheme := each.partition(":")[0]) not in SCHEMES.split():
                yield Problem(("publishers", index), not_among(scheme, SCHEMES.split(), "scheme"))


class IpmiAgent(Agent):
    """Reads the host's sensors, on every node with the label `openstack-node=enabled`."""

    device: AbsolutePath = "/dev/ipmi0"


class CeilometerSpec(ServiceSpec):
    """OpenStack Telemetry."""

    central: Worker = Worker()
    """Polls the APIs. It has one replica, since each would poll everything."""
    compute: Agent = Agent()
    """Polls libvirt, on every compute node."""
    ipmi: IpmiAgent | None = None
    """On request."""
    notification: Worker = Worker()
    """Sends polled samples and the services' notifications down the pipelines."""
    polling: Mapping[Word, MeterPoll | None] = {}
    """By name, over the chart's `servers`, `storage` and `sensors`. Null removes one."""
    pipelines: Mapping[Word, TelemetryPipeline | None] = {}
    """For samples, by name, over the chart's `default`, which sends all to gnocchi. Null removes it."""
    event_pipelines: Mapping[Word, TelemetryPipeline | None] = {}
    """The same for events. From these, gnocchi learns that a resource has ended."""
    event_alarms: bool = False
    """Send all events to aodh's listener too. With no listener they pile up in RabbitMQ."""
    telemetry_secret: SecretRef | None = None
    """Signs samples between the agents: by default generated, as `ceilometer-telemetry-secret`."""
    keystone: KeystoneUser = KeystoneUser()
    queue: QueueUser = QueueUser()
    """Its virtual host is by default that of the cloud's notifications."""
    rabbit_init: Job = Job()
    """Creates the virtual host and its user."""
    ks_user: Job = Job()
    """Creates the service's user in Keystone."""
    db_sync: Job = Job()
    """Creates or migrates ceilometer's resource types in gnocchi, if a pipeline goes there."""

    def problems(self) -> Iterator[Problem]:
        central = self.central
        coordinated = merge(self.conf, central.conf).get("coordination", {}).get("backend_url")
        if (central.autoscale or (central.replicas or 1) > 1) and not coordinated:
            message = "several would each poll everything, unless `conf.coordination.backend_url` is set"
            yield Problem(("central", "autoscale" if central.autoscale else "replicas"), message)
