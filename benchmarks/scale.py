"""Time every interface on the production site, with more and more hosts that each have an override."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from benchmarks.measure import compile_sources, measure, row

SITE = Path(__file__).parents[1] / "apps/production.yaml"
APP = """\
from cdk8s import App
from constructs_lib import Site, Toleration

app = App()
Site.from_file(app, "site", "site.json")
"""
FILES = {
    "cdk8s.yaml": f"language: python\napp: {sys.executable} app.py\n",
    "app.py": f"{APP}app.synth()\n",
    "build.py": APP,
    "mixin.py": f"{APP}app.with_(Toleration(key='more'))\n",
    "ask_app.py": f"{APP}from constructs_lib.testing import Manifests\nManifests.of(app).workloads()\n",
    "ask.py": (
        "from constructs_lib.testing import Manifests\n"
        "assert all(each.tolerates('dedicated') for each in Manifests.of('site.json').workloads())\n"
    ),
}
WORK = {
    "`oscdk synth`": ["oscdk", "synth", "site.json"],
    "`oscdk check`": ["oscdk", "check", "site.json"],
    "`oscdk diff`": ["oscdk", "diff", "site.json", "changed.json"],
    "`oscdk diff`, from a folder": ["oscdk", "diff", "earlier", "changed.json"],
    "`oscdk graph`": ["oscdk", "graph", "site.json"],
    "`oscdk import`, nova": ["oscdk", "import", "nova=values.json"],
    "`Manifests.of(site)` and a query": [sys.executable, "ask.py"],
    "Building the cdk8s app": [sys.executable, "build.py"],
    "Building it, and `with_()`": [sys.executable, "mixin.py"],
    "Building it, and `Manifests.of(app)`": [sys.executable, "ask_app.py"],
    "`cdk8s synth`": ["cdk8s", "synth", "--no-check-upgrade"],
}
ONCE = {
    "Importing specs and mixins": [sys.executable, "-c", "from constructs_lib import NovaSpec, Toleration"],
    "Importing a construct": [sys.executable, "-c", "from constructs_lib import Nova"],
    "mypy on an app, the first time": [sys.executable, "-m", "mypy", "--cache-dir=/dev/null", "app.py"],
    "mypy on an app, with its cache": [sys.executable, "-m", "mypy", "app.py"],
}


def prepare(folder: Path, count: int) -> Path:
    folder.mkdir()
    hosts = {f"cmp-{n}": {"DEFAULT": {"reserved_host_memory_mb": 4096 + n}} for n in range(count)}
    site = yaml.safe_load(SITE.read_text())
    nova = site["charts"]["nova"]
    nova["compute"]["overrides"] += [
        {"name": host, "hosts": [host], "conf": conf} for host, conf in hosts.items()
    ]
    files = FILES | {"site.json": json.dumps(site)}
    nova["conf"]["DEFAULT"]["cpu_allocation_ratio"] = 2.0
    by_host = [{"name": host, "conf": {"nova": conf}} for host, conf in hosts.items()]
    values = {"conf": {"overrides": {"nova_compute": {"hosts": by_host}}}}
    for name, text in (files | {"changed.json": json.dumps(site), "values.json": json.dumps(values)}).items():
        (folder / name).write_text(text)
    subprocess.run(["oscdk", "synth", "site.json", "--output=earlier"], cwd=folder, check=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", type=int, nargs="*", default=[0, 500, 5000])
    parser.add_argument("--only", default="", help="only the rows whose title holds this")
    args = parser.parse_args()
    compile_sources()
    with tempfile.TemporaryDirectory() as temporary:
        folders = [prepare(Path(temporary, str(count)), count) for count in args.hosts]
        row("Work", *(f"{count:,} hosts" for count in args.hosts))
        row(*["---"] * (len(folders) + 1))
        for title, command in (ONCE | WORK).items():
            if args.only in title:
                first, *others = folders[:1] if title in ONCE else folders
                cells = [measure([command], first, 3), *(measure([command], each, 1) for each in others)]
                row(title, *cells, *[""] * (len(folders) - len(cells)))


if __name__ == "__main__":
    main()
