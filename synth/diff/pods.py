"""Which pods restart and which Jobs run, and because of what."""

from collections.abc import Iterator

from constructs_lib.checks.rule import some
from constructs_lib.k8s.pods import references
from constructs_lib.model.ref import Ref
from constructs_lib.model.workload import Workload
from synth.diff.fields import differences
from synth.diff.objects import LONG_RUNNING, condensed
from synth.diff.pairs import Comparison, Entry, at


def _config_read(comparison: Comparison, was: Workload, now: Workload) -> list[str]:
    """The changes in those files and variables of ConfigMaps and Secrets that reach its containers."""
    if not any(Ref(each.kind, now.namespace, each.name) in comparison.config for each in references(now.pod)):
        return []
    read = {(file.holder, file.key): None for workload in (was, now) for file in workload.mounted}
    without_volumes = now.pod.copy()
    without_volumes["volumes"] = []
    for kind, name, keys, _ in references(without_volumes):
        holder = Ref(kind, now.namespace, name)
        read |= {(holder, key): None for key in keys or comparison.config.get(holder, ())}
    lines = [line for holder, key in read for line in comparison.config.get(holder, {}).get(key, ())]
    return lines if len(lines) <= 5 else [*lines[:4], f"~ {len(lines) - 4} more changes of config"]


def _reasons(comparison: Comparison, was: Workload, now: Workload) -> list[str]:
    metadata = differences(was.template.get("metadata", {}), now.template.get("metadata", {}))
    lines = [*differences(was.pod, now.pod), *metadata]
    if not lines:
        return []
    told = _config_read(comparison, was, now) + condensed(lines)
    hashes = dict.fromkeys(
        line[2:].split(": ")[0].split(" ")[0].removeprefix("annotations.") for line in lines
    )
    return told or [f"~ only in: {some(hashes)}"]


def _rolled(comparison: Comparison, on_delete: bool) -> Iterator[Entry]:
    for ref, _, new, was, now in comparison.changed():
        if not (was and now and ref.kind in LONG_RUNNING):
            continue
        waits = at(new, "spec.updateStrategy.type") == "OnDelete"
        if waits == on_delete and (reasons := _reasons(comparison, was, now)):
            if ref.kind == "DaemonSet" and (lost := lost_hosts(was, now)):
                reasons.insert(0, f"! its pods on {some(lost, 10)} are deleted at once")
            yield Entry(ref, reasons)


def lost_hosts(was: Workload, now: Workload) -> list[str]:
    """The named hosts that it leaves."""
    before, after = was.placement.hosts, now.placement.hosts
    return sorted(before - after) if before is not None and after is not None else []


def restarts(comparison: Comparison) -> Iterator[Entry]:
    return _rolled(comparison, on_delete=False)


def waiting(comparison: Comparison) -> Iterator[Entry]:
    return _rolled(comparison, on_delete=True)


def stale(comparison: Comparison) -> Iterator[Entry]:
    for ref, now in comparison.new.workloads.items() if comparison.config else ():
        was = comparison.old.workloads.get(ref)
        same = was and ref.kind in LONG_RUNNING and was.template == now.template
        if was and same and (lines := _config_read(comparison, was, now)):
            yield Entry(ref, lines)


def jobs(comparison: Comparison) -> Iterator[Entry]:
    for ref, _, _, was, now in comparison.pairs:
        if ref.kind != "Job" or now is None:
            continue
        if was is None:
            yield Entry(ref, [])
        elif was.ref != now.ref or is_hook(now):
            yield Entry(ref, _reasons(comparison, was, now))


def is_hook(job: Workload) -> bool:
    """Helm and Argo CD delete a hook and create it again."""
    return not {"helm.sh/hook", "argocd.argoproj.io/hook"}.isdisjoint(
        job.manifest["metadata"].get("annotations", ())
    )
