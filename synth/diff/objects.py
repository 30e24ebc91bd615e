"""Objects added, removed and changed, and changes of config."""

import re
from collections.abc import Iterable, Iterator

from constructs_lib.k8s.names import OVERRIDE, PREFIX
from constructs_lib.k8s.objects import is_kept
from constructs_lib.k8s.types import Json
from constructs_lib.model.workload import Workload
from synth.diff.fields import differences
from synth.diff.files import option_changes
from synth.diff.pairs import Comparison, Entry, at

LONG_RUNNING = ("Deployment", "DaemonSet", "StatefulSet")

# What follows from other changes: our hashes, OpenStack-Helm's, and the variables behind `late.json`.
_DERIVED = re.compile(
    rf"{re.escape(PREFIX)}(version|revision|rollout)\b|annotations\.\S+-hash\b|\[config\]\.env\[VALUE_"
)
_PADDING = re.compile(r"spec\.jobTemplate\.spec\.template\.spec\.|DuringSchedulingIgnoredDuringExecution")
_IMAGE = re.compile(r"^~ [\w.]*[cC]ontainers\[[^]]*\]\S*\.image: ")
_SAME_IMAGE = re.compile(r"^~ image (\S+):([^/\s]+) -> \1:")


def condensed(lines: Iterable[str]) -> list[str]:
    """Without what follows from other changes, and with each change of image told once, and first."""
    told: dict[str, None] = {}
    for line in lines:
        if not _DERIVED.search(line):
            line = _PADDING.sub("", line)
            line = _IMAGE.sub("~ image ", line)
            told[_SAME_IMAGE.sub(r"~ image \1: \2 -> ", line)] = None
    return sorted(told, key=lambda line: not line.startswith("~ image "))


def added(comparison: Comparison) -> Iterator[Entry]:
    return (Entry(pair.ref, []) for pair in comparison.pairs if not pair.old)


def removed(comparison: Comparison) -> Iterator[Entry]:
    for ref, old, new, *_ in comparison.pairs:
        if not new and ref not in comparison.left:
            kept = is_kept({"apiVersion": "", "kind": ref.kind, "metadata": old["metadata"]})
            yield Entry(
                ref, ["it is marked against pruning, so it stays until you delete it"] if kept else []
            )


def left(comparison: Comparison) -> Iterator[Entry]:
    for ref, old, new, *_ in comparison.pairs:
        if not new and ref in comparison.left:
            has_data = ref.kind == "PersistentVolumeClaim" or at(old, "spec.volumeClaimTemplates")
            yield Entry(
                ref, ["`helm uninstall` would delete it, as would a tool that prunes"] if has_data else []
            )


def changed(comparison: Comparison) -> Iterator[Entry]:
    """All that no other section tells."""
    for ref, old, new, was, _ in comparison.changed():
        if was and ref.kind in (*LONG_RUNNING, "Job"):
            old, new = _without(old, ("spec", "template")), _without(new, ("spec", "template"))
        for field in ("data", "stringData", "binaryData") if ref.kind in ("ConfigMap", "Secret") else ():
            old, new = _without(old, (field,)), _without(new, (field,))
        lines = differences(_without(old, ("metadata", "name")), _without(new, ("metadata", "name")))
        if told := condensed(lines) if was else list(lines):
            yield Entry(ref, told)


def _without(whole: Json, path: tuple[str, ...]) -> Json:
    rest = {key: value for key, value in whole.items() if key != path[0]}
    return rest | {path[0]: _without(whole[path[0]], path[1:])} if path[1:] else rest


def config(comparison: Comparison) -> Iterator[Entry]:
    for ref, files in comparison.config.items():
        if told := [line for lines in files.values() for line in lines]:
            yield Entry(ref, told)
    defaults = {
        (each.chart, each.component): each
        for each in comparison.new.workloads.values()
        if each.kind == "DaemonSet" and OVERRIDE not in each.labels
    }
    # Config that is in another object than before has no old version of its own to be compared with.
    for ref, _, _, was, now in comparison.pairs:
        if not now or ref.kind.endswith("Job"):
            continue
        if was:
            if was.conf_files.keys() != now.conf_files.keys() and (lines := _between(was, now)):
                yield Entry(ref, lines)
        elif (default := defaults.get((now.chart, now.component))) and (lines := _between(default, now)):
            yield Entry(ref, [f"is new, and differs from {default.name} in:", *lines])


def _between(one: Workload, other: Workload) -> list[str]:
    holders = one.conf_files | other.conf_files
    old, new = (
        {
            (section, name): [value] if isinstance(value, str) else value
            for section, options in each.conf.items()
            for name, value in options.items()
        }
        for each in (one, other)
    )
    in_secret = any(holder.kind == "Secret" for holder in holders)
    return list(option_changes(min(holders.values(), key=len), old, new, in_secret)) if holders else []
