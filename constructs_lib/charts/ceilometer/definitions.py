"""ceilometer's polling and pipeline files, as JSON, which it reads as YAML."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec

from constructs_lib.charts.ceilometer.spec import CeilometerSpec, MeterPoll, TelemetryPipeline
from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.parts import as_json
from constructs_lib.openstack.conf import Encoded, Late, late

T = TypeVar("T")

# Only meters for which ceilometer defines a metric in gnocchi.
POLLING = {
    "servers": MeterPoll(
        meters=[
            "cpu",
            "memory.usage",
            "power.state",
            *(f"disk.device.{way}.{unit}" for way in ("read", "write") for unit in ("bytes", "requests")),
            *(f"network.{way}.{unit}" for way in ("incoming", "outgoing") for unit in ("bytes", "packets")),
        ]
    ),
    "storage": MeterPoll(meters=["image.size", "volume.size", "volume.snapshot.size", "volume.backup.size"]),
    "sensors": MeterPoll(meters=["hardware.ipmi.*"]),
}
_HOLE = "\0"
"""Stands for a Secret's value. No text of a spec can hold it."""


def polling_file(spec: CeilometerSpec) -> str:
    polls = _over(POLLING, spec.polling)
    return as_json(
        {"sources": [{"name": name, **msgspec.structs.asdict(each)} for name, each in polls.items()]}
    )


def pipelines(spec: CeilometerSpec) -> dict[str, dict[str, TelemetryPipeline]]:
    """For `meters` and for `events`."""
    default = {"default": TelemetryPipeline()}
    alarms = (
        {"alarms": TelemetryPipeline(publishers=["notifier://?topic=alarm.all"])} if spec.event_alarms else {}
    )
    return {"meters": _over(default, spec.pipelines), "events": _over(default | alarms, spec.event_pipelines)}


def pipeline_file(kind: str, named: Mapping[str, TelemetryPipeline]) -> str | Late:
    sources = [{"name": name, kind: each.match, "sinks": [name]} for name, each in named.items()]
    sinks = [
        {"name": name, "publishers": [url if isinstance(url, str) else _HOLE for url in each.publishers]}
        for name, each in named.items()
    ]
    first, *rest = as_json({"sources": sources, "sinks": sinks}).split(as_json(_HOLE))
    secrets = [url for each in named.values() for url in each.publishers if isinstance(url, SecretRef)]
    pieces: list[str | Encoded] = []
    for secret, text in zip(secrets, rest, strict=True):
        pieces += ['"', Encoded(secret, "line", r'"\\'), f'"{text}']
    return late(first, *pieces) if pieces else first


def _over(defaults: Mapping[str, T], given: Mapping[str, T | None]) -> dict[str, T]:
    return {name: each for name, each in {**defaults, **given}.items() if each}
