"""Turn OpenStack-Helm's values files into a site, on standard output.

Each key that is left out is named on standard error. Exit 1 with --strict if one is not supported.
"""

import argparse
import base64
import os
import sys
import tempfile
from pathlib import Path

from constructs_lib.helm.draft import Secrets
from constructs_lib.helm.importer import Installation, import_values
from constructs_lib.helm.printing import as_python, as_yaml
from constructs_lib.k8s.names import GENERATED
from constructs_lib.k8s.objects import KEEP
from constructs_lib.k8s.yaml import dump
from constructs_lib.spec.errors import Problem, SpecError

EXAMPLES = """\
helm get values --all nova > nova.yaml
oscdk import nova=nova.yaml cinder=cinder.yaml --secrets secrets.yaml > site.yaml
oscdk import nova=base.yaml nova=production.yaml --python > app.py"""
HEADER = "# Written by oscdk import. It holds passwords: apply it, and keep it out of version control.\n"
_ORDER = ("not needed", "note", "not supported")


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (name and value):
        raise argparse.ArgumentTypeError(f"expected a chart, `=` and a value, got {text!r}")
    return name, value


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="CHART=VALUES", type=_pair, nargs="+", help="a chart's later files win, as in Helm")
    add("--python", action="store_true", help="print a cdk8s app")
    add("--secrets", metavar="FILE", type=Path, help="write the Secrets that the site names, for you alone")
    add("--strict", action="store_true", help="print nothing and exit 1 if a key is not supported")
    add("-n", "--namespace", default="openstack", help="of the releases (default: openstack)")
    add(
        "--release-name",
        metavar="CHART=NAME",
        type=_pair,
        action="append",
        default=[],
        help="for a release that is not named after its chart",
    )
    add("--ceph-namespace", metavar="NAME", default="ceph", help="of ceph-osd (default: ceph)")
    add("--osd-hosts", metavar="HOST,...", default="", help="the nodes with ceph-osd's label")


def run(args: argparse.Namespace) -> int:
    files: dict[str, list[Path]] = {}
    for chart, file in args.files:
        files.setdefault(chart, []).append(Path(file))
    hosts = args.osd_hosts.replace(",", " ").split()
    installed = Installation(args.namespace, dict(args.release_name), args.ceph_namespace, hosts)
    site, secrets, findings = import_values(files, installed)
    for kind, problem in sorted(findings, key=lambda each: _ORDER.index(each[0])):
        print(f"{kind}: {problem}", file=sys.stderr)
    if args.strict and any(kind == "not supported" for kind, _ in findings):
        return 1
    if args.secrets:
        _write(args.secrets, secrets, args.namespace)
    elif secrets:
        print(
            f"note: the site needs the Secrets {', '.join(secrets)}; --secrets writes them", file=sys.stderr
        )
    sys.stdout.write((as_python if args.python else as_yaml)(site))
    return 0


def _write(file: Path, secrets: Secrets, namespace: str) -> None:
    if file.is_symlink() or (
        file.exists() and not (file.is_file() and file.read_bytes().startswith(HEADER.encode()))
    ):
        raise SpecError([Problem((), "oscdk did not write this file, and so does not replace it", str(file))])
    manifests = [
        {
            "apiVersion": "v1",
            "kind": "Secret",
            # Backups find them by the names in charts/backup/generated.py.
            "metadata": {
                "name": name,
                "namespace": namespace,
                "labels": {GENERATED: "import"},
                "annotations": KEEP,
            },
            "data": {key: base64.b64encode(text.encode()).decode() for key, text in data.items()},
        }
        for name, data in secrets.items()
    ]
    handle, staged = tempfile.mkstemp(dir=file.parent, prefix=".oscdk-")
    with os.fdopen(handle, "w", encoding="utf-8") as stream:
        stream.write(HEADER + dump(manifests))
    Path(staged).replace(file)
