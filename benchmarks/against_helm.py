"""Time this library and `helm template` side by side, on the same work."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import compile_sources, measure, row

_NAMES = """mariadb rabbitmq memcached keystone placement glance cinder openvswitch ovn neutron libvirt nova
    heat horizon barbican ironic ceilometer gnocchi aodh"""
# neutron's own agent and ovn-controller cannot share a node.
CHARTS = dict.fromkeys(_NAMES.split()) | {"ovn": {"controller": {"node_selector": {"ovn": "enabled"}}}}
EMPTY_APP = "from cdk8s import App\napp = App()\n"
APP = f"{EMPTY_APP}import constructs_lib as lib\n" + "".join(
    f"lib.{name.title()}(app, {name!r}, {spec})\n" for name, spec in CHARTS.items()
)
MIXIN = "app.with_(lib.Toleration(key='dedicated'))\n"
HOSTS = {f"cmp-{n}": {"DEFAULT": {"reserved_host_memory_mb": 4096 + n}} for n in range(100)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "charts", type=Path, help="a folder of OpenStack-Helm's charts, with helm-toolkit in each"
    )
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--quick", action="store_true", help="leave out the overrides, which take Helm minutes"
    )
    args = parser.parse_args()
    compile_sources()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)

        def helm(chart: str, *options: str) -> list[str]:
            return [
                "helm",
                "template",
                chart,
                str(args.charts.resolve() / chart),
                "--namespace=openstack",
                *options,
            ]

        def synth(name: str, charts: object) -> list[str]:
            (folder / name).write_text(json.dumps({"charts": charts}))
            return ["oscdk", "synth", name]

        def app(name: str, text: str) -> list[str]:
            (folder / name).write_text(f"{text}app.synth()\n")
            return [sys.executable, name]

        everything = [helm(chart) for chart in CHARTS]
        rows = {
            "`oscdk synth`, nova": (synth("nova.json", {"nova": {}}), [helm("nova")]),
            f"`oscdk synth`, {len(CHARTS)} charts": (
                synth("all.json", CHARTS),
                everything,
            ),
            f"`python app.py`, {len(CHARTS)} charts": (app("app.py", APP), everything),
            "The same, with an app-wide mixin": (app("mixin.py", APP + MIXIN), everything),
        }
        if not args.quick:
            overrides = [{"name": host, "hosts": [host], "conf": conf} for host, conf in HOSTS.items()]
            hosts = [{"name": host, "conf": {"nova": conf}} for host, conf in HOSTS.items()]
            (folder / "values.json").write_text(
                json.dumps({"conf": {"overrides": {"nova_compute": {"hosts": hosts}}}})
            )
            rows["`oscdk synth`, nova with 100 host overrides"] = (
                synth("hosts.json", {"nova": {"compute": {"overrides": overrides}}}),
                [helm("nova", "--values=values.json")],
            )
        row("Work", "This library", "Objects", "`helm template`", "Objects", "Faster by")
        row(*["---"] * 6)
        for title, (ours, theirs) in rows.items():
            mine = measure([ours], folder, args.runs)
            other = measure(theirs, folder, 1 if "overrides" in title else args.runs)
            row(title, mine, mine.objects, other, other.objects, f"{other.seconds / mine.seconds:.1f}x")
        row(
            "`python app.py`, an empty cdk8s app",
            measure([app("empty.py", EMPTY_APP)], folder, args.runs),
            0,
            "",
            "",
            "",
        )


if __name__ == "__main__":
    main()
