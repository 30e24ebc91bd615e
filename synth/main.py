"""OpenStack and Ceph on Kubernetes, from a site file. Bad input exits 2."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from constructs_lib.spec.errors import SpecError
from synth.terminal import report

COMMANDS = {
    "init": "start a project",
    "synth": "write a site's manifests",
    "check": "find what will not work, in a site or in any YAML",
    "diff": "say what changes, which pods restart and why",
    "graph": "draw the start-up order",
    "import": "turn OpenStack-Helm's values files into a site",
    "takeover": "write or carry out the steps that replace Helm's workloads in place",
    "schema": "print the JSON Schema of a site file",
}
"""Each is a module with `configure`, `run` and `EXAMPLES`. Only the one that is used gets imported."""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"oscdk {version('cdk8s-openstack')}")
        parser.exit()


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    as_written = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="oscdk",
        description=__doc__,
        epilog="examples:\n  oscdk synth site.yaml -o dist\n  oscdk diff dist site.yaml",
        formatter_class=as_written,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    chosen = [name for name in argv[:1] if name in COMMANDS]
    for name in chosen or COMMANDS:
        command = commands.add_parser(name, help=COMMANDS[name], formatter_class=as_written)
        if chosen:
            module = import_module(f"synth.{name}")
            command.description = module.__doc__
            command.epilog = "examples:\n  " + module.EXAMPLES.replace("\n", "\n  ")
            command.set_defaults(run=module.run)
            module.configure(command)
    return parser


def run(argv: Sequence[str]) -> int:
    args = _parser(list(argv)).parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except SpecError as error:
        report("error", map(str, error.problems))
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        report("error", [f"{error.filename}: {error.strerror}" if error.filename else str(error)])
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status


def main() -> NoReturn:
    # Manifests are trees, with no cycles to collect, and looking for some takes a third of the time.
    gc.disable()
    status = run(sys.argv[1:])
    # Nor is anything left that is worth freeing piece by piece.
    os._exit(status)
