"""The promises that every chart keeps. A new chart joins these tests by its folder."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
import yaml

from constructs_lib import SpecError, checks
from constructs_lib.k8s.components import Replicated, Workload
from constructs_lib.k8s.names import CONFIG_HASH, JOB, PRUNE, VERSION, plain_name
from constructs_lib.k8s.objects import ALWAYS_KEPT, CLUSTER_SCOPED, KEEP
from constructs_lib.k8s.pods import containers, pod_template
from constructs_lib.k8s.yaml import dump
from constructs_lib.openstack.components import Agent, ServiceSpec
from constructs_lib.site import plugins, stages
from constructs_lib.site.file import read_site
from constructs_lib.testing import Manifests
from tests.sites import (
    CASES,
    CHARTS,
    all_charts,
    build,
    default_site,
    full_site,
    objects,
    own_objects,
    site_of,
)

ROOT = Path(__file__).parents[2]
INVENTORY = ROOT.parent / "shared/upstream/openstack-helm/inventory.yaml"
SERVICES = [chart for chart in CHARTS if issubclass(plugins.spec_type(chart), ServiceSpec)]
SERVICES.remove("horizon")  # It reads no oslo.config, and its own tests cover its settings.
LONG_RUNNING = ("Deployment", "DaemonSet", "StatefulSet")

SINGLE = {"cinder-volume", "cinder-backup", "glance-api", "ceilometer-central"}
"""Deployments whose software allows only one replica at the default settings."""

each_case = pytest.mark.parametrize("case", CASES)
each_chart = pytest.mark.parametrize("chart", CHARTS)
each_service = pytest.mark.parametrize("chart", SERVICES)


def pods(manifests):
    return [(each, template) for each in manifests if (template := pod_template(each))]


def templates(site, chart):
    """The pod templates of a chart by component, then by kind and name."""
    group = stages.render_site(read_site(site))[chart]
    keys = {(each["kind"], plain_name(each)): key for key, members in group.items() for each in members}
    found = {}
    for each, template in pods(build(site).get(chart, ())):
        name = each["kind"], plain_name(each)
        found.setdefault(keys[name], {})[name] = template
    return found


def components(chart, kind=Workload):
    """The keys of the components that the chart's full site runs."""
    spec, running = read_site(full_site(chart)).charts[chart], templates(full_site(chart), chart)
    return [key for key in spec.__struct_fields__ if isinstance(getattr(spec, key), kind) and key in running]


def changed(site, chart, key, **fields):
    spec = site["charts"][chart] = site["charts"][chart] or {}
    spec[key] = (spec.get(key) or {}) | fields
    return site


def test_1_the_same_input_gives_the_same_bytes():
    program = (
        "import hashlib; from tests.sites import *; from constructs_lib.k8s.yaml import dump\n"
        "for case in CASES: print(case, hashlib.sha256(dump(own_objects(case)).encode()).hexdigest())"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed, "TZ": zone}
        ).splitlines()
        for seed, zone in (("1", "UTC"), ("2", "Asia/Tokyo"))
    )
    assert first == second
    assert len(first) == len(CASES)


@each_case
def test_1_the_objects_are_plain_json_and_share_no_part(case):
    def parts(value):
        if isinstance(value, dict | list):
            yield id(value)
            for each in value.values() if isinstance(value, dict) else value:
                yield from parts(each)

    rendered = stages.render_site(read_site(site_of(case)))
    assert rendered == json.loads(json.dumps(rendered))
    assert len(ids := list(parts(rendered))) == len(set(ids))


@each_case
def test_2_the_output_holds_no_secret(case):
    manifests = own_objects(case)
    assert not [
        each
        for each in manifests
        if each["kind"] == "Secret" and (each.get("data") or each.get("stringData"))
    ]
    data = [each for each in manifests if not each["metadata"]["name"].endswith("-scripts")]
    assert not re.findall(r"://[^/\s:\"]+:[^/\s\"]+@", dump(data))
    for _, template in pods(manifests):
        for variable in (v for each in containers(template["spec"]) for v in each.get("env", ())):
            assert "value" not in variable or not re.search("(PASSWORD|SECRET|TOKEN)$", variable["name"])


@each_service
@pytest.mark.parametrize(
    "conf",
    [
        {"vendor": {"san_password": "hunter2"}},
        {"DEFAULT": {"transport_url": "rabbit://nova:hunter2@rabbit/nova"}},
        {"vendor": {"password": {"raw": "hunter2"}}},
    ],
)
def test_2_a_password_in_a_site_is_refused_and_not_shown(chart, conf):
    site = default_site(chart)
    site["charts"][chart]["conf"] = conf
    with pytest.raises(SpecError, match=rf"charts\.{chart}\.conf\..*name a Secret") as error:
        build(site)
    assert "hunter2" not in str(error.value)


@each_service
def test_2_any_option_can_come_from_a_secret(chart):
    site = default_site(chart)
    site["charts"][chart]["conf"] = {"vendor": {"anything": {"secret": "mine", "key": "k"}}}
    readers = [each for each in Manifests.of(site).workloads(chart=chart) if "vendor" in each.conf]
    assert {each.conf["vendor"]["anything"] for each in readers} == {"<key k of Secret mine>"}


@each_case
def test_3_apply_is_the_whole_procedure(case):
    manifests = own_objects(case)
    assert not re.search(r"helm\.sh/hook|argocd\.argoproj\.io/(hook|sync-wave)", dump(manifests))
    jobs = [each for each in manifests if each["kind"] == "Job"]
    for job in jobs:
        assert re.fullmatch(rf"{job['metadata']['labels'][JOB]}-[0-9a-f]{{10}}", job["metadata"]["name"])
        assert len(job["metadata"]["name"]) <= 63
        assert job["spec"]["backoffLimit"] == 2**31 - 1
        assert not job["spec"].keys() & {"ttlSecondsAfterFinished", "activeDeadlineSeconds"}
    for _, template in pods(manifests):
        env = {
            v["name"]: v.get("value") for each in containers(template["spec"]) for v in each.get("env", ())
        }
        for wait in json.loads(env.get("DEPENDENCY_JOBS_JSON", "[]")):
            assert sum(wait["labels"].items() <= job["metadata"]["labels"].items() for job in jobs) == 1


@each_case
def test_3_a_pod_that_outlasts_an_upgrade_waits_for_no_job_of_one_version(case):
    for each, template in pods(own_objects(case)):
        if each["spec"].get("updateStrategy", {}).get("type") == "OnDelete":
            assert VERSION not in json.dumps(template["spec"].get("initContainers")), plain_name(each)


@each_case
def test_3_the_checks_find_nothing(case):
    assert list(map(str, checks.run(objects(site_of(case))))) == []


def test_3_all_charts_work_together():
    assert list(map(str, checks.run(objects(all_charts())))) == []


@each_service
def test_3_the_release_moves_only_when_the_site_says_so(chart):
    def releases(site):
        return set(re.findall(rf"/{chart}:(20\d\d\.\d)-", dump(build(site)[chart])))

    site = default_site(chart)
    assert releases(site) == {"2026.1"}
    site["charts"][chart]["release"] = "2026.2"
    assert releases(site) == {"2026.2"}


@each_chart
def test_3_any_component_can_be_turned_off_and_the_waits_follow(chart):
    for key in components(chart):
        site = changed(full_site(chart), chart, key, enabled=False)
        assert key not in templates(site, chart)
        assert [str(each) for each in checks.run(objects(site)) if each.severity == "error"] == [], key


@each_chart
def test_4_a_change_to_a_component_changes_no_other(chart):
    before = templates(full_site(chart), chart)
    spec = read_site(full_site(chart)).charts[chart]
    for key in components(chart):
        edits = [{"resources": {"requests": {"cpu": "77m"}}}]
        if chart in SERVICES and hasattr(getattr(spec, key), "conf"):
            edits.append({"conf": {"DEFAULT": {"debug": True}}})
        for edit in edits:
            after = templates(changed(full_site(chart), chart, key, **edit), chart)
            differing = {each for each in before if before[each] != after[each]}
            # The Job that restarts OSDs follows their templates, by design.
            assert differing - {"post_apply"} == {key} - {"post_apply"}, edit
            assert key in differing


@each_service
def test_4_an_option_of_one_node_group_changes_no_other(chart):
    for key in components(chart, Agent):

        def with_option(value, key=key):
            overrides = [
                {"name": "a", "hosts": ["host-a"], "conf": {"vendor": {"of_a": value}}},
                {"name": "b", "hosts": ["host-b"]},
            ]
            return changed(full_site(chart), chart, key, overrides=overrides)

        before, after = (templates(with_option(value), chart)[key] for value in (1, 2))
        (differing,) = [name for name in before if before[name] != after[name]]
        assert differing[1].endswith("-a")
        readers = [
            each.name
            for each in Manifests.of(with_option(1)).workloads()
            if "vendor" in each.conf and "of_a" in each.conf["vendor"]
        ]
        assert readers == [differing[1]]


@each_case
def test_5_pruning_takes_no_data(case):
    for each in objects(site_of(case)):
        metadata = each["metadata"]
        kept = KEEP.items() <= metadata.get("annotations", {}).items()
        assert kept != (PRUNE in metadata.get("labels", {})), metadata["name"]
        holds_data = each["kind"] in ALWAYS_KEPT or "rook.io" in each["apiVersion"]
        if holds_data or (each["kind"] == "DaemonSet" and case.startswith("ceph-osd")):
            assert kept, metadata["name"]
        assert "Delete" not in each.get("spec", {}).get("persistentVolumeClaimRetentionPolicy", {}).values()


@each_chart
def test_5_nothing_is_dropped_or_wiped_by_default(chart):
    text = dump(own_objects(f"{chart}:default"))
    assert not re.findall(
        r"(?i)drop (?:database|table|user)|mkfs\.|sgdisk|\bzap\b|--purge\b|wipefs\W+(?:-a|--all)", text
    )


@each_case
def test_6_each_component_has_an_account_of_its_own(case):
    chart = case.partition(":")[0]
    accounts = {each["metadata"]["name"] for each in own_objects(case) if each["kind"] == "ServiceAccount"}
    owners = {}
    for key, members in templates(site_of(case), chart).items():
        for template in members.values():
            assert template["spec"]["serviceAccountName"] in accounts
            assert owners.setdefault(template["spec"]["serviceAccountName"], key) == key
    for each in own_objects(case):
        assert ("namespace" in each["metadata"]) != (each["kind"] in CLUSTER_SCOPED)
        if chart != "rook":  # Its rights are Rook's own.
            assert "*" not in json.dumps(each.get("rules", []))


@each_service
def test_6_no_long_running_pod_has_an_admins_password(chart):
    for each, template in pods(own_objects(f"{chart}:full")):
        if each["kind"] in LONG_RUNNING:
            assert not re.findall(r"(?:root|admin)-password", json.dumps(template)), plain_name(each)
        if each["kind"] == "DaemonSet" and "openstack-compute-node" in template["spec"]["nodeSelector"]:
            assert "database-password" not in json.dumps(template)


@each_case
def test_7_workloads_are_highly_available(case):
    manifests = own_objects(case)
    budgets = {
        each["metadata"]["name"]: each["spec"] for each in manifests if each["kind"] == "PodDisruptionBudget"
    }
    for each, template in pods(manifests):
        name, pod = plain_name(each), template["spec"]
        assert CONFIG_HASH in template["metadata"]["annotations"]
        assert all(c["resources"]["requests"].keys() >= {"cpu", "memory"} for c in containers(pod)), name
        if name == "rook-ceph-operator":  # There is only ever one, and it has no health to ask for.
            continue
        if each["kind"] in LONG_RUNNING:
            assert "readinessProbe" in pod["containers"][0], name
        if each["kind"] in ("Deployment", "StatefulSet"):
            assert pod["affinity"]["podAntiAffinity"]
            assert (budgets[name]["maxUnavailable"], budgets[name]["unhealthyPodEvictionPolicy"]) == (
                1,
                "AlwaysAllow",
            )
        if each["kind"] == "Deployment" and case.endswith("default") and name not in SINGLE:
            assert each["spec"]["replicas"] >= 2, name


@each_chart
def test_7_an_autoscaled_workload_has_no_replicas(chart):
    spec = read_site(default_site(chart)).charts[chart]
    running = templates(default_site(chart), chart)
    for key in [key for key in running if isinstance(getattr(spec, key, None), Replicated)]:
        for kind, name in running[key].keys() - {("Deployment", each) for each in SINGLE}:
            manifests = Manifests.of(changed(default_site(chart), chart, key, autoscale={"max": 5}))
            assert "replicas" not in manifests.object(kind, name)["spec"]
            assert manifests.object("HorizontalPodAutoscaler", name)["spec"]["scaleTargetRef"]["name"] == name


@each_chart
def test_8_a_mistyped_key_is_refused_with_the_nearest(chart):
    for field in msgspec.structs.fields(plugins.spec_type(chart)):
        site = default_site(chart)
        site["charts"][chart][f"{field.name}x"] = 1
        with pytest.raises(
            SpecError, match=rf"charts\.{chart}\.{field.name}x: .*did you mean `{field.name}`"
        ):
            read_site(site)


@each_service
def test_9_text_stays_text(chart, oslo):
    text = """ it's "ok" $HOME $(id) ${x} %(y)s #; é\\n """
    site = default_site(chart)
    site["charts"][chart]["conf"] = {"vendor": {"motto": text}}
    stream = list(yaml.safe_load_all(dump(build(site)[chart])))
    files = [f for each in stream for f in each.get("data", {}).values() if "[vendor]" in f]
    assert {oslo(each, "vendor", "motto") for each in files} == {text}


@each_chart
def test_10_names_and_selectors_are_upstreams(chart):
    if not INVENTORY.exists():
        pytest.skip("OpenStack-Helm's inventory is not beside this checkout")
    ours = {
        (each["kind"], plain_name(each)): each["spec"]
        for each in own_objects(f"{chart}:default")
        if "spec" in each
    }
    for theirs in yaml.safe_load(INVENTORY.read_text()).get(chart, ()):
        name = theirs["kind"], theirs["name"]
        if chart in ("mariadb", "rabbitmq") or theirs["name"].startswith("ovn-ovsdb"):
            assert theirs["kind"] not in LONG_RUNNING or name not in ours, (
                "it would overwrite upstream's data"
            )
        elif theirs["kind"] == "Service":
            assert [each["port"] for each in ours[name]["ports"]] == theirs["ports"]
        elif theirs["kind"] in LONG_RUNNING:
            assert ours[name]["selector"] == {"matchLabels": theirs["selector"]}
            assert ours[name]["template"]["spec"]["nodeSelector"] == theirs["nodeSelector"]
            assert ours[name].get("serviceName") == theirs.get("serviceName")


@each_service
@pytest.mark.parametrize("by", ["hosts", "labels"])
def test_11_output_grows_in_step_with_overrides(chart, by):
    def size(key, count):
        nodes = [[f"host-{n}"] if by == "hosts" else {"group": f"g{n}"} for n in range(count)]
        overrides = [{"name": f"o{n}", by: each} for n, each in enumerate(nodes)]
        return len(msgspec.json.encode(objects(changed(full_site(chart), chart, key, overrides=overrides))))

    for key in components(chart, Agent):
        none, some, many = size(key, 0), size(key, 10), size(key, 100)
        assert many - none < 10.2 * (some - none)


@each_case
def test_one_toleration_reaches_every_pod(case):
    site = site_of(case)
    if not pods(objects(site)):
        return
    site["mixins"] = [
        *site.get("mixins", ()),
        {"type": "toleration", "key": "first"},
        {"type": "toleration", "key": "second"},
    ]
    for (_, before), (_, after) in zip(pods(objects(site_of(case))), pods(objects(site)), strict=True):
        added = [{"key": key, "operator": "Exists"} for key in ("first", "second")]
        assert after["spec"]["tolerations"] == [*before["spec"].get("tolerations", ()), *added]
