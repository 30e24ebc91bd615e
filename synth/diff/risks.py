"""Changes that put data at risk, or that applying the old manifests again would not undo."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from constructs_lib.checks.rule import some
from constructs_lib.k8s.names import HOSTNAME
from constructs_lib.k8s.objects import is_kept
from constructs_lib.model.ref import Ref
from constructs_lib.model.workload import Workload
from synth.diff.fields import differences
from synth.diff.options import KEY, PLACE, risky_options
from synth.diff.pairs import Comparison, Entry, Pair, at
from synth.diff.pods import lost_hosts

REMOVED = {
    "PersistentVolumeClaim": "deleting it deletes the volume's data",
    "PersistentVolume": "deleting it may delete its data",
    "Namespace": "deleting it deletes all that is in it",
    "CustomResourceDefinition": "deleting it deletes every object of its kind",
}
_OPERATORS = ("ceph.rook.io", "objectbucket.io", "k8s.mariadb.com", "rabbitmq.com")
_KEYS = re.compile(r"fernet-keys|credential-keys|kek")

_RELEASE = re.compile(r"(?<![\d.])20\d\d\.[12](?![\d.])|\b(?:victoria|wallaby|xena|yoga|zed)\b")
# Programs that convert their files, and the part of a tag that says so.
_STORES = {
    "ceph": re.compile(r"(?<![\d.])\d\d(?=\.\d|$)"),
    "mariadb": re.compile(r"^\d+\.\d+"),
    "rabbitmq": re.compile(r"^\d+\.\d+"),
}
# Lines of the difference between two resources of Rook.
_DESTRUCTIVE = re.compile(
    r"""^[-~]\ storage\.(nodes|device|useAll|storageClassDeviceSets) | ^-\ dataPools\[[^.]*$
      | ^[-~]\ dataDirHostPath | ^[+~]\ cleanupPolicy
      | ^-\ preserve\w+\ \(was\ true | ^~\ preserve\w+:\ true""",
    re.VERBOSE,
)


def risks(comparison: Comparison) -> Iterator[Entry]:
    versions: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for each in comparison.old.workloads.values():
        for what, version in _versions(each):
            versions[each.namespace, each.chart, what].add(version)
    charts = {each.chart for each in comparison.old.workloads.values()}
    abandoned = comparison.left and comparison.left.difference(
        *map(_claims, comparison.new.workloads.values())
    )
    yield from _databases(comparison)
    for pair in comparison.pairs:
        ref, old, new, was, now = pair
        if not new and ref in comparison.left:
            continue
        lines = [*_removal(pair)] if not new else [*_rook(pair)] if old else []
        if was and not now and (unused := _claims(was) & abandoned):
            lines.append(
                f"is removed, and no new pod mounts its claim {some(sorted(r.name for r in unused))}"
            )
        if ref.kind == "Secret" and _KEYS.search(ref.name) and comparison.config.get(ref):
            lines.append(f"its keys change: {KEY}")
        if was and now:
            lines += (
                *_osd(was, now),
                *_volumes(was, now),
                *_host_data(was, now),
                *risky_options(comparison, was, now),
            )
        for what, version in _versions(now) if now else ():
            if now and (before := versions.get((ref.namespace, now.chart, what))) and version not in before:
                lines.append(
                    f"{what} {some(sorted(before))} -> {version}: stored data cannot be converted back"
                )
        if now and not was and now.chart in charts and ref.kind.endswith("Job") and "purge" in ref.name:
            lines.append("is new, and deletes database rows for good")
        if lines:
            yield Entry(ref, [f"! {line}" for line in dict.fromkeys(lines)])


def _databases(comparison: Comparison) -> Iterator[Entry]:
    """Their URLs are hidden from the config's lines, so this goes by the Jobs that create them."""
    before = {(each.namespace, each.name): each for each in comparison.old.workloads.values()}
    for ref, now in comparison.new.workloads.items():
        if ref.kind == "Job" and (was := before.get((ref.namespace, now.name))) and "user" in was.settings:
            old, new = (
                {f"{name} on {job.settings.get('host')}" for name in job.settings.get("databases", ())}
                for job in (was, now)
            )
            if old - new:
                yield Entry(ref, [f"! leaves the database {some(sorted(old - new))}: {PLACE}"])


def _host_data(was: Workload, now: Workload) -> Iterator[str]:
    """A Deployment that is tied to one host is so for the disks there."""
    old, new = (each.pod.get("nodeSelector", {}).get(HOSTNAME) or each.placement.hosts for each in (was, now))
    if was.kind == "Deployment" and old and old != new and "volume_group" in str(was.conf):
        yield f"leaves the host of its volume group: {PLACE}"


def _is_osd(workload: Workload) -> bool:
    return workload.kind == "DaemonSet" and workload.component == "osd"


def _disk(osd: Workload) -> str:
    return str(osd.settings.get("device") or osd.env.get("STORAGE_LOCATION") or "its disk")


def _removal(pair: Pair) -> Iterator[str]:
    ref, old, _, was, _ = pair
    if was and _is_osd(was):
        hosts = some(sorted(was.placement.hosts or ["its hosts"]), 10)
        yield f"is removed, with the OSDs of {_disk(was)} on {hosts}"
        yield "no other DaemonSet takes them over in place: drain them, or move one failure domain at a time"
    elif ref.kind in REMOVED:
        yield f"is removed: {REMOVED[ref.kind]}"
    elif ref.kind.endswith(_OPERATORS):
        yield "is removed: its operator may delete the data with it"
    elif ref.kind == "Secret" and _KEYS.search(ref.name):
        yield f"is removed: if it is deleted, {KEY}"
    elif at(old, "spec.volumeClaimTemplates") or (was and is_kept(was.manifest)):
        yield "is removed, and it holds data"


def _osd(was: Workload, now: Workload) -> Iterator[str]:
    if not _is_osd(was):
        return
    if lost := lost_hosts(was, now):
        yield f"stops the OSDs of {_disk(was)} on {some(lost, 10)} at once; drain them first"
    if not now.placement.selects_as_much_as(was.placement):
        yield "selects its nodes more narrowly, and stops at once the OSDs on those that no longer match"
    if not now.placement.tolerates_as_much_as(was.placement):
        yield "loses a toleration, so its OSDs on nodes with that taint do not come back once they stop"
    if _disk(was) != _disk(now):
        yield f"leaves {_disk(was)} for {_disk(now)}"
    for name in ("fsid", "db"):
        if was.settings.get(name) != now.settings.get(name):
            yield f"changes its `{name}`, which the disks were prepared with"
    if (
        at(was.manifest, "spec.updateStrategy.type")
        == "OnDelete"
        != at(now.manifest, "spec.updateStrategy.type")
    ):
        yield "leaves OnDelete: its OSDs will restart with no regard to failure domains"


def _claims(workload: Workload) -> set[Ref]:
    claims = (each.get("persistentVolumeClaim", {}) for each in workload.pod.get("volumes", ()))
    return {
        Ref("PersistentVolumeClaim", workload.namespace, each.get("claimName", "")) for each in claims if each
    }


def _volumes(was: Workload, now: Workload) -> Iterator[str]:
    if was.kind != "Job" and (dropped := _claims(was) - _claims(now)):
        yield f"no longer mounts the claim {some(sorted(each.name for each in dropped))}"
    if at(now.manifest, "spec.volumeClaimTemplates") and (now.replicas or 0) < (was.replicas or 0):
        yield f"goes from {was.replicas} replicas to {now.replicas}, and each holds data"


def _versions(workload: Workload) -> Iterator[tuple[str, str]]:
    for container in workload.containers:
        name, _, tag = container.get("image", "").partition("@")[0].rpartition("/")[2].partition(":")
        # A client tool's release changes nothing that is stored.
        if "client" not in name and (found := _RELEASE.search(tag)):
            yield "OpenStack", found[0]
        elif workload.kind == "StatefulSet" or workload.component in ("osd", "mon"):
            for store, version in _STORES.items():
                if name.startswith(store) and (found := version.search(tag)):
                    yield store, found[0]


def _rook(pair: Pair) -> Iterator[str]:
    if not pair.ref.kind.endswith(_OPERATORS):
        return
    old: Any = pair.old.get("spec", {})
    new: Any = pair.new.get("spec", {})
    for path in ("cephVersion.image", "image"):
        tags = (str(at(side, path) or "").rpartition(":")[2] for side in (old, new))
        version = _STORES["ceph" if "ceph" in path else "mariadb"]
        before, after = (found[0] if (found := version.search(tag)) else None for tag in tags)
        if before != after:
            yield f"version {before or 'unset'} -> {after or 'unset'}: stored data cannot be converted back"
    for line in differences(old, new):
        sizes = re.search(r"replicated\.size: (\d+) -> (\d+)", line)
        if _DESTRUCTIVE.search(line) or (sizes and int(sizes[2]) < int(sizes[1])):
            yield f"may lose data: {line}"
