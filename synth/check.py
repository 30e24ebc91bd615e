"""`oscdk check`: find what will not work, with no cluster."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from constructs_lib.checks import Finding, findings
from constructs_lib.checks.rule import IGNORE, counted, some
from constructs_lib.model.objects import Model
from constructs_lib.model.outside import Prerequisite, prerequisites
from constructs_lib.spec.errors import Severity
from constructs_lib.testing.sources import read_nodes
from synth.inputs import PATH_HELP, add_namespace, objects_in
from synth.terminal import coloured

EXAMPLES = """\
oscdk check site.yaml
kubectl get nodes -o yaml | oscdk check dist/ --nodes -
helm template nova ./nova -n openstack | oscdk check - --format json"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path, help=PATH_HELP)
    parser.add_argument(
        "--nodes", metavar="FILE", type=Path, help="the output of `kubectl get nodes -o yaml`"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--strict", action="store_true", help="exit 1 on a warning too")
    add_namespace(parser)


def run(args: argparse.Namespace) -> int:
    manifests = objects_in(args.paths, args.namespace)
    model = Model(manifests, read_nodes(args.nodes) if args.nodes else None)
    found, needed = findings(model), prerequisites(model)
    if args.format == "json":
        print(json.dumps(_as_json(len(manifests), found, needed), indent=2))
    else:
        print(*_as_text(len(manifests), found, needed), sep="\n")
    return int(any(args.strict or each.severity == "error" for each in found))


def _as_text(objects: int, found: list[Finding], needed: list[Prerequisite]) -> Iterator[str]:
    groups: dict[tuple[Severity, str, str], list[Finding]] = {}
    for each in found:
        groups.setdefault((each.severity, each.rule, each.remedy), []).append(each)
    for (severity, rule, remedy), group in groups.items():
        label = coloured(f"{severity}[{rule}]", severity, sys.stdout)
        yield from (f"{label} {some(each.objects, 1)}: {each.message}" for each in group)
        yield f"  {remedy}\n"
    if needed:
        yield "The cluster must already have:"
        for ref, keys, users in needed:
            holding = f" with {', '.join(keys)}" if keys else ""
            reason = (
                "" if ref.kind == "Namespace" else f", for {some(dict.fromkeys(u.name for u in users), 2)}"
            )
            yield f"  {ref}{holding}{reason}"
        yield ""
    errors = sum(each.severity == "error" for each in found)
    warnings = len(found) - errors
    yield f"{counted(objects, 'object')}: {counted(errors, 'error')}, {counted(warnings, 'warning')}."
    if found:
        yield f"To silence a rule on an object, list it in the annotation {IGNORE}."


def _as_json(objects: int, found: list[Finding], needed: list[Prerequisite]) -> dict[str, object]:
    return {
        "objects": objects,
        "findings": [
            {
                "rule": rule,
                "severity": severity,
                "object": ref._asdict(),
                "message": message,
                "remedy": remedy,
            }
            for rule, severity, refs, message, remedy in found
            for ref in refs
        ],
        "prerequisites": [
            {"object": ref._asdict(), "keys": keys, "users": [user._asdict() for user in users]}
            for ref, keys, users in needed
        ],
    }
