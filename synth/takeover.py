"""Write the steps that put one set of running workloads in the place of another.

A plain apply would leave Helm's containers and volumes in each pod beside the new ones. No step holds a
Secret, a volume, or a workload with data. To go back, swap the two sides.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from constructs_lib.k8s.names import PRUNE
from constructs_lib.k8s.types import Manifest
from constructs_lib.k8s.yaml import dump
from constructs_lib.model.objects import Model
from constructs_lib.spec.errors import Problem, SpecError
from synth.diff.immutable import rejected
from synth.diff.pairs import Comparison
from synth.folder import write_folder
from synth.inputs import PATH_HELP, add_namespace, objects_in

EXAMPLES = """\
oscdk takeover helm/manifests site.yaml -o steps
oscdk takeover site.yaml helm/manifests -o steps-back"""
_WORKLOADS = ("Deployment", "DaemonSet", "StatefulSet", "CronJob")
_REPLACED = (*_WORKLOADS, "Service", "PodDisruptionBudget")
_PREPARED = ("ConfigMap", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help=f"what runs: {PATH_HELP}")
    parser.add_argument("new", metavar="NEW", type=Path, help="the same, for what is to run")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, default="steps", help="default: steps")
    add_namespace(parser)


def _identity(manifest: Manifest) -> tuple[str, str, str]:
    return manifest["kind"], manifest["metadata"].get("namespace", ""), manifest["metadata"]["name"]


def _role(workload: Manifest) -> tuple[str, str, str]:
    """What its pods are, whatever it is called."""
    spec = workload["spec"].get("jobTemplate", workload)["spec"]
    labels = spec["template"].get("metadata", {}).get("labels") or {}
    return _identity(workload)[1], labels.get("application", ""), labels.get("component", "")


def _holds_data(manifest: Manifest) -> bool:
    if manifest["kind"] not in _WORKLOADS:
        return False
    return bool(manifest["spec"].get("volumeClaimTemplates")) or _role(manifest)[2] == "osd"


def _ours(manifest: Manifest) -> bool:
    return PRUNE in (manifest["metadata"].get("labels") or {})


def _applied(manifests: Sequence[Manifest]) -> list[Manifest]:
    return [each for each in manifests if "helm.sh/hook" not in (each["metadata"].get("annotations") or {})]


def steps(
    old: Sequence[Manifest], new: Sequence[Manifest]
) -> tuple[dict[str, list[Manifest]], list[Manifest]]:
    """The objects of each step, and the workloads that nothing takes the place of."""
    old, new = _applied(old), _applied(new)
    running, wanted = ({_identity(each) for each in side} for side in (old, new))
    roles = {_role(each) for each in new if each["kind"] in _WORKLOADS}
    gone = [each for each in old if each["kind"] in _WORKLOADS and _identity(each) not in wanted]
    retired: list[Manifest] = []
    staying: list[Manifest] = []
    for each in gone:
        doubled = all(_role(each)) and _role(each) in roles
        (retired if (doubled or _ours(each)) and not _holds_data(each) else staying).append(each)
    placed = [each for each in new if each["kind"] in _REPLACED and not _holds_data(each)]
    # A budget cannot be replaced while its status changes, which it does once its pods do.
    placed.sort(key=lambda each: each["kind"] != "PodDisruptionBudget")
    return {
        # Helm's Jobs are never run again.
        "1-prepare": [
            each for each in new if each["kind"] in _PREPARED or (each["kind"] == "Job" and _ours(each))
        ],
        "2-retire": retired,
        "3-replace": [each for each in placed if _identity(each) in running],
        "4-add": [each for each in placed if _identity(each) not in running],
    }, staying


def run(args: argparse.Namespace) -> int:
    old, new = (objects_in([each], args.namespace) for each in (args.old, args.new))
    if refused := list(rejected(Comparison(Model(old), Model(new)))):
        raise SpecError(
            Problem((), f"{entry.ref} cannot be taken over in place: {'; '.join(entry.lines)}")
            for entry in refused
        )
    planned, staying = steps(old, new)
    write_folder(args.output, {name: dump(objects) for name, objects in planned.items() if objects})
    for verb, objects in (
        ("replace", planned["3-replace"]),
        ("delete", planned["2-retire"]),
        ("leave", staying),
    ):
        sys.stdout.writelines("{} {} {}/{}\n".format(verb, *_identity(each)) for each in objects)
    return 0
