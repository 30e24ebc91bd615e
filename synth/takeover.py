"""Write the steps that put one set of running workloads in the place of another, or carry them out.

A plain apply would leave Helm's containers and volumes in each pod beside the new ones. No step holds a
Secret, a volume, or a workload with data. To go back, swap the two sides.
"""

import argparse
import sys
from pathlib import Path

from constructs_lib.helm.steps import identity, steps
from constructs_lib.k8s.yaml import dump
from constructs_lib.model.objects import Model
from constructs_lib.spec.errors import Problem, SpecError
from synth.diff.immutable import rejected
from synth.diff.pairs import Comparison
from synth.folder import write_folder
from synth.inputs import PATH_HELP, add_namespace, objects_in
from synth.switch import switch

EXAMPLES = """\
oscdk takeover helm/manifests site.yaml -o steps
oscdk takeover helm/manifests site.yaml --switch
oscdk takeover site.yaml helm/manifests -o steps-back"""
_FILES = ("1-prepare", "2-retire", "3-replace", "4-add")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help=f"what runs: {PATH_HELP}")
    parser.add_argument("new", metavar="NEW", type=Path, help="the same, for what is to run")
    either = parser.add_mutually_exclusive_group().add_argument
    either("-o", "--output", metavar="DIR", type=Path, default="steps", help="default: steps")
    either(
        "--switch",
        action="store_true",
        help="carry out the steps after 1-prepare in kubectl's current cluster, with agents node by node",
    )
    add_namespace(parser)


def run(args: argparse.Namespace) -> int:
    old, new = (objects_in([each], args.namespace) for each in (args.old, args.new))
    if refused := list(rejected(Comparison(Model(old), Model(new)))):
        raise SpecError(
            Problem((), f"{entry.ref} cannot be taken over in place: {'; '.join(entry.lines)}")
            for entry in refused
        )
    plan = steps(old, new)
    if args.switch:
        switch(plan)
        return 0
    files = zip(_FILES, (plan.prepare, plan.retire, plan.replace, plan.add), strict=True)
    write_folder(args.output, {name: dump(objects) for name, objects in files if objects})
    for verb, objects in (("replace", plan.replace), ("delete", plan.retire), ("leave", plan.leave)):
        sys.stdout.writelines(f"{verb} {identity(each)}\n" for each in objects)
    return 0
