"""Options whose change cuts a service off from what it has stored."""

import re
from collections.abc import Iterator, Mapping

from constructs_lib.checks.rule import some
from constructs_lib.model.workload import Workload
from constructs_lib.spec.scalars import BOOLEANS
from synth.diff.pairs import Comparison

PLACE = "what is stored in the old place is no longer found"
_OWNER = "what the old name owns is left with no service"
KEY = "what the old key encrypted can no longer be read"
OPTIONS = {
    **dict.fromkeys(("rbd_pool", "rbd_store_pool", "images_rbd_pool", "backup_ceph_pool"), PLACE),
    **dict.fromkeys(("volume_group", "filesystem_store_datadir", "instances_path", "images_type"), PLACE),
    **dict.fromkeys(("nas_host", "nas_share_path", "backup_share"), PLACE),
    **dict.fromkeys(("host", "backend_host", "cluster"), _OWNER),
    **dict.fromkeys(("kek", "auth_encryption_key"), KEY),
}
_OTHERS = ("enabled_backends", "rbd_secret_uuid", "mechanism_drivers", "rabbit_quorum_queue")
_NAMED = re.compile(rf"\] ({'|'.join((*OPTIONS, *_OTHERS))})\b")
_SWITCHES = {"openvswitch", "ovn", "linuxbridge"}


def risky_options(comparison: Comparison, was: Workload, now: Workload) -> Iterator[str]:
    moved = was.conf_files.keys() != now.conf_files.keys()
    changes = str([comparison.config.get(holder) for holder in now.conf_files])
    if now.kind.endswith("Job") or not (moved or _NAMED.search(changes)):
        return
    if len({_has_quorum_queues(was), _has_quorum_queues(now)} - {None}) == 2:
        yield "changes its queues' type, which RabbitMQ refuses for queues that exist: delete them first"
    for section in (each for each in was.conf if each in now.conf):
        old, new = was.conf[section], now.conf[section]
        # A backend that another pod of the chart serves has only moved.
        if (gone := _backends(old) - _backends(new)) and (gone := gone - _served(comparison, now.chart)):
            yield f"the backend {some(sorted(gone))} is removed: {PLACE}"
        had, has = (_listed(side, "mechanism_drivers") & _SWITCHES for side in (old, new))
        if has and had - has:
            yield f"leaves the network backend {some(sorted(had - has))}: nothing converts its ports"
        if len({str(side.get("rbd_secret_uuid", "")) for side in (old, new)} - {""}) == 2:
            yield f"[{section}] rbd_secret_uuid changes: guests and attachments name their key by the old one"
        for name, risk in OPTIONS.items():
            before, after = (str(side.get(name, "")) for side in (old, new))
            # Between two tools, what one writes down the other may leave out, or find as the pod starts.
            comparable = not moved or (before and after and ("<" in before) == ("<" in after))
            # Outside [DEFAULT], `host` is an address to listen on.
            if before != after and comparable and (name != "host" or section == "DEFAULT"):
                yield f"[{section}] {name} changes: {risk}"


def _has_quorum_queues(workload: Workload) -> bool | None:
    """None if it has no queue at all."""
    if "transport_url" not in workload.conf.get("DEFAULT", {}):
        return None
    text = str(workload.conf.get("oslo_messaging_rabbit", {}).get("rabbit_quorum_queue"))
    return BOOLEANS.get(text.lower(), text == "1")


def _listed(options: Mapping[str, object], name: str) -> set[str]:
    return {item.strip() for item in str(options.get(name, "")).split(",")} - {""}


def _backends(options: Mapping[str, object]) -> set[str]:
    return _listed(options, "enabled_backends")


def _served(comparison: Comparison, chart: str) -> set[str]:
    own = [each.conf for each in comparison.new.workloads.values() if each.chart == chart]
    return {name for conf in own if "DEFAULT" in conf for name in _backends(conf["DEFAULT"])}
