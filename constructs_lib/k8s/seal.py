"""What must see the final objects: config hashes on pod templates, and the names of Jobs."""

from constructs_lib.k8s.names import CONFIG_HASH, JOB, digest
from constructs_lib.k8s.pods import pod_template, references
from constructs_lib.k8s.rollout import stamp
from constructs_lib.k8s.types import Manifest


def seal(manifests: list[Manifest]) -> list[Manifest]:
    """Finish one chart's objects in place, once."""
    _hash_config(manifests)
    stamp(manifests)
    for each in manifests:
        if each["kind"] == "Job" and JOB in each["metadata"].get("labels", {}):
            # A Job cannot change, so each version of it is another Job.
            each["metadata"]["name"] += f"-{digest(each['spec'])}"
    return manifests


def _hash_config(manifests: list[Manifest]) -> None:
    config = {
        (each["kind"], each["metadata"]["name"]): each.get("data", {}) | each.get("stringData", {})
        for each in manifests
        if each["kind"] in ("ConfigMap", "Secret")
    }
    for template in filter(None, map(pod_template, manifests)):
        read = [
            data if used.keys is None else {key: data.get(key) for key in used.keys}
            for used in references(template["spec"])
            if (data := config.get((used.kind, used.name))) is not None
        ]
        template.setdefault("metadata", {}).setdefault("annotations", {})[CONFIG_HASH] = digest(read, 16)
