"""A site for each chart with all its features on, and a minimal one where `{}` is not enough."""

from functools import cache
from pathlib import Path

import yaml

from constructs_lib.k8s.objects import copied
from constructs_lib.site import stages
from constructs_lib.site.file import read_site
from constructs_lib.site.plugins import chart_names

FOLDER = Path(__file__).parent
CHARTS = chart_names()
CASES = [f"{chart}:{size}" for chart in CHARTS for size in ("default", "full")]


def default_site(chart):
    file = FOLDER / f"{chart}.minimal.yaml"
    return yaml.safe_load(file.read_text()) if file.exists() else {"charts": {chart: {}}}


def full_site(chart):
    return yaml.safe_load((FOLDER / f"{chart}.yaml").read_text())


def site_of(case):
    chart, size = case.split(":")
    return {"default": default_site, "full": full_site}[size](chart)


def all_charts():
    """Every chart at its defaults, in one cloud. OVN gets other hosts than neutron's Open vSwitch agent."""
    sites = [default_site(chart) for chart in CHARTS]
    sites[CHARTS.index("ovn")]["charts"]["ovn"] = {"controller": {"node_selector": {"ovn": "enabled"}}}
    return {
        "cloud": {key: value for site in sites for key, value in site.get("cloud", {}).items()},
        "charts": {chart: site["charts"][chart] for chart, site in zip(CHARTS, sites, strict=True)},
    }


def build(site):
    """The objects of a site that is given as data, by chart."""
    return stages.build(read_site(site))


def objects(site):
    return [each for chart in build(site).values() for each in chart]


@cache
def _own(case):
    return build(site_of(case))[case.partition(":")[0]]


def own_objects(case):
    """Those of the case's own chart."""
    return copied(_own(case))
