"""Write a site's manifests: one file for each chart."""

import argparse
import sys
from pathlib import Path

from constructs_lib.k8s.yaml import dump
from constructs_lib.site import stages
from constructs_lib.site.file import load_site
from synth.folder import write_folder
from synth.terminal import report

EXAMPLES = """\
oscdk synth site.yaml
oscdk synth site.yaml -o clusters/production
oscdk synth site.yaml -o - | kubectl diff -f -"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", type=Path, help="the site file")
    parser.add_argument(
        "-o",
        "--output",
        metavar="DIR",
        default="dist",
        help="the folder (default: dist), or - for one stream",
    )


def run(args: argparse.Namespace) -> int:
    charts = stages.build(load_site(args.site))
    manifests = [each for chart in charts.values() for each in chart]
    report("warning", stages.check(manifests))
    if args.output == "-":
        sys.stdout.buffer.write(dump(manifests).encode())
        sys.stdout.buffer.flush()
    else:
        write_folder(Path(args.output), {name: dump(chart) for name, chart in charts.items()})
    return 0
