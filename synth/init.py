"""Start a project: a small compute cloud as a cdk8s app, with a test."""

import argparse
from pathlib import Path

from constructs_lib.spec.errors import Problem, SpecError

EXAMPLES = "oscdk init my-cloud && cd my-cloud && cdk8s synth && pytest"
PROJECT = Path(__file__).with_name("project")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to put it; no file is replaced")


def run(args: argparse.Namespace) -> int:
    files = {args.folder / each.name: each for each in sorted(PROJECT.iterdir()) if each.is_file()}
    if taken := [file for file in files if file.exists() or file.is_symlink()]:
        raise SpecError(Problem((), "already exists, so nothing was written", str(file)) for file in taken)
    args.folder.mkdir(parents=True, exist_ok=True)
    for file, original in files.items():
        file.write_bytes(original.read_bytes())
        print(f"wrote {file}")
    print("Next, in that folder: `pytest`, then `cdk8s synth` or `python3 app.py`")
    return 0
