"""Compare `helm template` with the imported site, option by option.

    python tools/compare_helm.py CHARTS [OVERRIDES]

CHARTS is a folder of OpenStack-Helm's charts, ready for helm. Each service is compared at its defaults, and
with each values file in OVERRIDES/<chart>. The options that differ are listed with -v.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from constructs_lib.checks.unknown_option import complaint
from constructs_lib.helm.importer import import_values
from constructs_lib.helm.table import LAYOUT, WIRING
from constructs_lib.helm.values import canonical
from constructs_lib.model import config
from constructs_lib.model.objects import Model
from constructs_lib.openstack import catalogue
from constructs_lib.site import stages
from constructs_lib.spec.passwords import looks_secret
from constructs_lib.testing.sources import read

CLIENTS = (
    r".*\.(auth_ur[il]|username|password|(project|user)_(domain_)?name|(os_)?region_name|\w*_?url|connection"
    r"|memcache\w+|\w*api_(servers|endpoint)|nova_metadata_\w+|interface_driver|swift_store_\w+)"
)
"""What upstream's templates derive from `endpoints`, and our charts from the `Cloud`."""
COLUMNS = ("same", "secret", "ours", "unknown", "unread", "lost")


def helm_template(charts, name, files, folder):
    command = ["helm", "template", name, charts / name, "-n", "openstack", *(f"--values={f}" for f in files)]
    done = subprocess.run(command, capture_output=True, check=False)
    (output := folder / f"{name}.yaml").write_bytes(done.stdout)
    return None if done.returncode else read([output], "openstack")


def options_of(service, confs):
    """Every value that some pod has for an option, under its current name."""
    found = {}
    for conf in confs:
        for section, values in conf.items():
            known = catalogue.section_of(service, section)
            for name, value in values.items():
                home, name = (
                    known.renamed.get(name, ("", name)) if known and name not in known.options else ("", name)
                )
                value = value[0] if isinstance(value, list) and len(value) == 1 else value
                found.setdefault((home or section, name), []).append(
                    canonical(re.sub(r"^(\d+)\.0$", r"\1", str(value or "")))
                )
    return found


def compare(service, theirs, files):
    """The verdict on each of upstream's options, and those that only we set."""
    ours = [each for chart in stages.build(import_values({service: files}).site).values() for each in chart]
    workloads = Model(theirs).workloads.values()
    texts = [item for each in theirs if each["kind"] == "Secret" for item in config.files(each).items()]
    every = options_of(
        service, [config.parsed([t]) for t in texts if config.service_reading(t[0]) == service]
    )
    mounted = options_of(service, [each.conf for each in workloads])
    have = options_of(service, [each.conf for each in Model(ours).workloads.values()])
    for (section, name), values in every.items():
        mine, dotted = have.get((section, name), []), f"{section}.{name}"
        if any(each in mine or (each is None and not mine) for each in values):
            verdict = "same"
        elif any("of Secret" in str(each) for each in mine):
            verdict = "secret"
        elif not catalogue.lookup(service, section, name) and complaint(service, section, name):
            verdict = "unknown"
        elif re.fullmatch(f"{LAYOUT}|{WIRING}|{CLIENTS}", dotted):
            verdict = "ours"
        else:
            verdict = "lost" if (section, name) in mounted else "unread"
        private = verdict == "secret" or looks_secret(name, str(values[0]))
        yield verdict, dotted if private else f"{dotted}: {values[0]} -> {mine[:1]}"
    for section, name in have.keys() - every.keys():
        yield "added", f"{section}.{name}: {have[section, name][0]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("charts", type=Path)
    parser.add_argument("overrides", type=Path, nargs="?")
    parser.add_argument("-v", "--verbose", action="store_true")
    args = parser.parse_args()
    total = Counter()
    print(f"| Chart | Runs | {' | '.join(COLUMNS)} |")
    with tempfile.TemporaryDirectory() as name:
        (empty := Path(name, "empty.yaml")).touch()
        for service in sorted(catalogue.services()):
            counts, lines = Counter(), set()
            for file in [
                empty,
                *(sorted(args.overrides.glob(f"{service}/*.yaml")) if args.overrides else []),
            ]:
                if theirs := helm_template(args.charts, service, [file], Path(name)):
                    counts["runs"] += 1
                    lines |= set(compare(service, theirs, [file]))
            counts.update(verdict for verdict, _ in {(v, line.partition(" -> ")[0]) for v, line in lines})
            total += counts
            print(f"| {service} | {' | '.join(str(counts[each]) for each in ('runs', *COLUMNS))} |")
            for verdict, line in sorted(lines) if args.verbose else ():
                if verdict not in ("same", "secret"):
                    print(f"    {verdict} {line}")
    print(f"| All | {' | '.join(str(total[each]) for each in ('runs', *COLUMNS))} |")


if __name__ == "__main__":
    main()
