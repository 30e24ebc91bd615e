"""Objects added, removed and changed, and changes of config."""

import re
from collections.abc import Iterator

from constructs_lib.k8s.names import OVERRIDE, PREFIX
from constructs_lib.k8s.objects import is_kept
from constructs_lib.k8s.pods import template_path
from constructs_lib.k8s.types import Json
from constructs_lib.model.workload import Workload
from synth.diff.fields import differences
from synth.diff.files import file_changes
from synth.diff.pairs import Comparison, Entry

# What follows from other changes: our hashes, OpenStack-Helm's, and the variables behind `late.json`.
_DERIVED = re.compile(
    rf"{re.escape(PREFIX)}(version|revision|rollout)\b|annotations\.\S+-hash\b|\[config\]\.env\[VALUE_"
)


def is_derived(line: str) -> bool:
    return bool(_DERIVED.search(line))


def added(comparison: Comparison) -> Iterator[Entry]:
    return (Entry(pair.ref, []) for pair in comparison.pairs if not pair.old)


def removed(comparison: Comparison) -> Iterator[Entry]:
    for ref, old, new, *_ in comparison.pairs:
        if not new:
            kept = is_kept({"apiVersion": "", "kind": ref.kind, "metadata": old["metadata"]})
            yield Entry(
                ref, ["it is marked against pruning, so it stays until you delete it"] if kept else []
            )


def changed(comparison: Comparison) -> Iterator[Entry]:
    """All that no other section tells."""
    for ref, old, new, was, now in comparison.changed():
        if was and now and ref.kind != "CronJob":
            path = template_path(now.manifest) or ("spec",)
            old, new = _without(old, path), _without(new, path)
        for field in ("data", "stringData", "binaryData") if ref.kind in ("ConfigMap", "Secret") else ():
            old, new = _without(old, (field,)), _without(new, (field,))
        lines = differences(_without(old, ("metadata", "name")), _without(new, ("metadata", "name")))
        if told := [
            line.replace("spec.jobTemplate.spec.template.spec.", "") for line in lines if not is_derived(line)
        ]:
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
    for ref, old, _, _, now in comparison.pairs:
        default = defaults.get((now.chart, now.component)) if now and OVERRIDE in now.labels else None
        if now and default and not old and (lines := _against(default, now)):
            yield Entry(ref, [f"is new, and differs from {default.name} in:", *lines])


def _against(default: Workload, override: Workload) -> list[str]:
    return list(
        dict.fromkeys(
            line
            for path, holder, key in override.mounted()
            for line in file_changes(
                key, default.files.get(path), override.files[path], holder.kind == "Secret"
            )
        )
    )
