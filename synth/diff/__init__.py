"""`oscdk diff`: what applying NEW over OLD will do. Exit 1 if they differ, and 3 if data is at risk."""

import argparse
from pathlib import Path

from constructs_lib.model.objects import Model
from constructs_lib.testing.sources import read
from synth.diff import immutable, objects, pods, report, rights, risks
from synth.diff.pairs import Comparison
from synth.inputs import PATH_HELP, add_namespace, objects_in

EXAMPLES = """\
oscdk diff dist/ site.yaml
git show main:site.yaml | oscdk diff - site.yaml --format markdown"""

SECTIONS = (
    ("risks", "Data at risk, or no way back", risks.risks),
    ("rejected", "Apply would be rejected: these fields cannot change", immutable.rejected),
    ("rights", "Rights gained", rights.gained),
    ("config", "Config", objects.config),
    ("restarts", "Pods restart", pods.restarts),
    ("on_delete", "Pods are out of date, and wait to be deleted (OnDelete)", pods.waiting),
    ("stale", "Pods do not restart, though their config changes", pods.stale),
    ("jobs", "Jobs run", pods.jobs),
    ("added", "Added", objects.added),
    ("removed", "Removed", objects.removed),
    ("left", "Left in place by the take-over", objects.left),
    ("changed", "Changed", objects.changed),
)
FORMATS = {"text": report.as_text, "markdown": report.as_markdown, "json": report.as_json}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help=PATH_HELP)
    parser.add_argument("new", metavar="NEW", type=Path, help="the same, for what is to be applied")
    parser.add_argument("--format", choices=FORMATS, default="text")
    add_namespace(parser)


def compare(old: Model, new: Model) -> list[report.Section]:
    """The sections that have something to say."""
    comparison = Comparison(old, new)
    sections = (report.Section(name, title, list(find(comparison))) for name, title, find in SECTIONS)
    return [section for section in sections if section.entries]


def run(args: argparse.Namespace) -> int:
    # OLD may be empty, before the first apply.
    sections = compare(Model(read([args.old], args.namespace)), Model(objects_in([args.new], args.namespace)))
    print("\n".join(FORMATS[args.format](sections)).rstrip() or "No changes.")
    return 3 if any(section.id == "risks" for section in sections) else int(bool(sections))
