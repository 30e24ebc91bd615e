"""Ties a Job that restarts the pods of `OnDelete` DaemonSets to their final pod templates."""

from constructs_lib.k8s.names import PREFIX, digest
from constructs_lib.k8s.types import Json, Manifest

RESTARTS = PREFIX + "restarts"
"""On a Job: the label selector of the DaemonSets whose pods it restarts."""

REVISION = PREFIX + "revision"
"""On a pod: a hash of what it runs. Unlike `controller-revision-hash`, it ignores where pods may go."""

ROLLOUT = PREFIX + "rollout"
"""On the DaemonSets and on the Job's pod: a hash of all their revisions, a slash, and their number."""

_PLACEMENT = ("affinity", "nodeSelector", "tolerations", "topologySpreadConstraints")


def stamp(manifests: list[Manifest]) -> None:
    """Annotate in place. It must follow the config hashes, and come before Jobs are named."""
    for job in manifests:
        if selector := job["metadata"].get("annotations", {}).get(RESTARTS):
            labels = dict(term.split("=") for term in selector.split(","))
            daemon_sets = [
                item
                for item in manifests
                if item["kind"] == "DaemonSet"
                and labels.items() <= item["metadata"].get("labels", {}).items()
            ]
            revisions = {item["metadata"]["name"]: _revise(item["spec"]["template"]) for item in daemon_sets}
            rollout = f"{digest(revisions, 16)}/{len(revisions)}"
            for item in daemon_sets:
                item["metadata"].setdefault("annotations", {})[ROLLOUT] = rollout
            _annotations(job["spec"]["template"])[ROLLOUT] = rollout


def _revise(template: Json) -> str:
    annotations = _annotations(template)
    annotations.pop(REVISION, None)
    runs = {key: value for key, value in template["spec"].items() if key not in _PLACEMENT}
    annotations[REVISION] = digest([runs, annotations], 16)
    return annotations[REVISION]


def _annotations(template: Json) -> dict[str, str]:
    annotations: dict[str, str] = template.setdefault("metadata", {}).setdefault("annotations", {})
    return annotations
