"""The importer on upstream's own values files, and on damaged ones."""

import copy
import json
import os
import random
from pathlib import Path

import pytest
import yaml

from constructs_lib.helm.importer import import_values
from constructs_lib.helm.printing import as_yaml
from constructs_lib.helm.table import CHARTS
from constructs_lib.helm.values import DEFAULTS
from constructs_lib.site import stages
from constructs_lib.site.file import read_site
from constructs_lib.spec import source
from constructs_lib.spec.errors import SpecError

OVERRIDES = Path(__file__).parents[4] / "shared/upstream/openstack-helm/values_overrides"
JUNK = [
    None,
    {},
    [],
    "",
    "x",
    "a b\n$c",
    "-1",
    "é/:,",
    True,
    ["x"],
    [{"name": None}],
    [None, ["x"]],
    {"x": {"y": "z"}},
]
EXTRA = """
annotations: {pod: {default: {a: b}}}
pod:
  labels: {default: {a: b}}
  resources: {enabled: true}
  mounts: {CHART_api: {api: {volumeMounts: [{name: a, mountPath: /a}], volumes: [{name: a, emptyDir: {}}]}}}
conf:
  ks_domains: {d: {identity: {driver: ldap}}}
  overrides:
    CHART_compute: &overrides
      hosts: [{name: a, conf: {nova: {DEFAULT: {debug: true}}, storage: {osd: [{data: {location: /dev/a}}]}}}]
      labels: [{label: {key: a, values: [b]}, conf: {auto_bridge_add: {br-ex: eth0}}}]
    CHART_ovs-agent: *overrides
    ceph_osd: *overrides
"""


def synthesizes(site):
    (document,) = source.parse(as_yaml(site).encode(), "site.yaml")
    return stages.check([each for chart in stages.build(read_site(document)).values() for each in chart])


@pytest.mark.skipif(not OVERRIDES.exists(), reason="OpenStack-Helm's values_overrides are not here")
def test_every_example_of_upstreams_imports_and_synthesizes():
    files = sorted(OVERRIDES.glob("*/*.yaml"))
    assert len(files) > 100
    for file in files:
        warnings = synthesizes(import_values({file.parent.name: [file]}).site)
        assert [each for each in warnings if "deprecated" not in each] == [], file


@pytest.mark.skipif(
    "OPENSTACK_HELM_CHARTS" not in os.environ,
    reason="OPENSTACK_HELM_CHARTS does not name a folder of OpenStack-Helm's charts",
)
@pytest.mark.parametrize("chart", CHARTS)
def test_a_whole_copy_of_the_defaults_gives_the_same_site_as_no_values(chart, tmp_path):
    (tmp_path / "empty.yaml").touch()
    whole = import_values({chart: [Path(os.environ["OPENSTACK_HELM_CHARTS"], chart, "values.yaml")]})
    assert [str(problem) for kind, problem in whole.findings if kind == "not supported"] == []
    assert as_yaml(whole.site) == as_yaml(import_values({chart: [tmp_path / "empty.yaml"]}).site)


def places(node):
    for step in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, step
        yield from places(node[step])


@pytest.mark.parametrize("chart", CHARTS)
def test_damaged_values_give_a_site_that_synthesizes_or_an_error_with_a_place(chart, tmp_path):
    file, chance = tmp_path / "values.yaml", random.Random(chart)
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", "5"))):
        values = json.loads((DEFAULTS / f"{chart}.json").read_text())
        extra = json.loads(json.dumps(yaml.safe_load(EXTRA.replace("CHART", chart))))
        for document, count in ((values, chance.choice([2, 10, 40])), (extra, 3)):
            for node, step in chance.choices(list(places(document)), k=count):
                node[step] = copy.deepcopy(chance.choice(JUNK))
        file.write_text(json.dumps(values))
        (tmp_path / "extra.yaml").write_text(json.dumps(extra))
        try:
            site = import_values({chart: [file, tmp_path / "extra.yaml"]}).site
        except SpecError as error:
            assert all(each.place.startswith(str(tmp_path)) for each in error.problems), error
        else:
            synthesizes(site)
