"""The charts as cdk8s constructs."""

import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import get_type_hints

import cdk8s
import pytest
import yaml
from cdk8s import App, JsonPatch

import constructs_lib
from constructs_lib import (
    Agent,
    AntiAffinity,
    Cloud,
    Component,
    Labels,
    NodeSelector,
    Nova,
    NovaSpec,
    Override,
    Patch,
    PodMixin,
    Rbac,
    Site,
    SpecError,
    Toleration,
    Worker,
)
from constructs_lib.site import plugins, stages
from constructs_lib.site.file import read_site
from constructs_lib.testing import Manifests
from tests.sites import CHARTS, all_charts, full_site, objects

TOLERATIONS = "/spec/template/spec/tolerations"


def by_name(manifests):
    return {(e["kind"], e["metadata"].get("namespace"), e["metadata"]["name"]): e for e in manifests if e}


def synthesized(app):
    return by_name(yaml.load_all(app.synth_yaml(), yaml.CSafeLoader))


def deployment(component):
    return cdk8s.ApiObject.of(component)


@pytest.mark.parametrize("chart", CHARTS)
def test_a_construct_gives_the_objects_of_its_site_and_names_its_components(chart):
    site = read_site(full_site(chart) | {"mixins": []})
    kind = getattr(constructs_lib, plugins.class_name(chart))
    construct = kind(App(), chart, site.charts[chart], cloud=site.cloud)
    assert isinstance(construct, cdk8s.Chart)
    assert by_name(cdk8s.Testing.synth(construct)) == by_name(stages.build(site)[chart])
    declared = {key for key, hint in get_type_hints(kind).items() if hint is Component}
    assert construct.components.keys() == declared
    assert getattr(constructs_lib, f"{kind.__name__}Spec") is plugins.spec_type(chart)


def test_a_site_gives_the_same_objects_in_an_app(tmp_path):
    site = all_charts() | {
        "mixins": [
            {"type": "labels", "labels": {"team": "x"}},
            {"type": "rbac", "resources": ["pods"], "verbs": ["get"]},
            {"type": "toleration", "key": "a"},
        ],
        "objects": [
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "mine"}, "data": {"a": "b"}}
        ],
    }
    (tmp_path / "site.yaml").write_text(yaml.safe_dump(site, sort_keys=False))
    app = App()
    Site.from_file(app, "site", tmp_path / "site.yaml")
    assert synthesized(app) == by_name(objects(site))


def test_a_mixin_reaches_its_scope_and_no_further():
    app = App()
    nova = Nova(app, "nova", NovaSpec(scheduler=Worker(replicas=3)), cloud=Cloud(namespace="cloud"))
    shared = Toleration(key="two")
    app.with_(Toleration(key="app"))
    nova.with_(Toleration(key="chart"))
    nova.scheduler.with_(shared, Rbac(resources=["configmaps"], verbs=["get"]))
    deployment(nova.conductor).with_(shared)
    nova.compute.with_(NodeSelector(labels={"a": "b"}))
    manifests = Manifests.of(app)
    assert all(each.tolerates("app") and each.tolerates("chart") for each in manifests.workloads())
    assert {each.name for each in manifests.workloads() if each.tolerates("two")} == {
        "nova-scheduler",
        "nova-conductor",
    }
    assert manifests.workload("nova-scheduler").can("get", "configmaps")
    assert manifests.workload("nova-scheduler").replicas == 3
    assert manifests.workload("nova-compute-default").pod["nodeSelector"]["a"] == "b"


def test_a_chart_added_later_gets_the_apps_mixins():
    app = App()
    Nova(app, "nova").with_(Toleration(key="chart"))
    app.with_(Toleration(key="app"))
    late = Nova(app, "nova-two", cloud=Cloud(namespace="two"))
    assert {(each.tolerates("app"), each.tolerates("chart")) for each in Manifests.of(late).workloads()} == {
        (True, False)
    }


def test_mistakes_are_raised_at_their_line():
    app = App()
    with pytest.raises(
        SpecError, match=r"nova\.scheduler\.replicas: expected an integer, at least 0.*got -1"
    ):
        Nova(app, "nova", NovaSpec(scheduler=Worker(replicas=-1)))
    with pytest.raises(SpecError, match="expected a `NovaSpec`, got a `Cloud`"):
        Nova(app, "nova", Cloud())
    with pytest.raises(SpecError, match="did you mean `list`"):
        Rbac(resources=["pods"], verbs=["lsit"])
    nova = Nova(app, "nova")
    for component in (nova.compute, nova.spiceproxy):
        with pytest.raises(RuntimeError, match="matches nothing"):
            component.with_(AntiAffinity())


def test_a_failed_check_fails_the_synthesis():
    app = App()
    Nova(app, "nova").with_(
        Patch(
            operations=[{"op": "remove", "path": "/spec/template/spec/volumes/0"}],
            only={"kind": "Deployment"},
        )
    )
    with pytest.raises(RuntimeError, match="mount-without-volume"):
        app.synth_yaml()


@pytest.mark.parametrize("patch_first", [True, False])
def test_mixins_and_json_patches_survive_each_other(patch_first):
    nova = Nova(App(), "nova")
    patches = [
        JsonPatch.add(TOLERATIONS, [{"key": "mine"}]),
        JsonPatch.add("/spec/template/spec/affinity", {"nodeAffinity": {}}),
    ]
    steps = [
        lambda: deployment(nova.scheduler).add_json_patch(*patches),
        lambda: nova.with_(Toleration(key="a"), AntiAffinity(required=True)),
    ]
    for step in steps if patch_first else reversed(steps):
        step()
    pod = deployment(nova.scheduler).to_json()["spec"]["template"]["spec"]
    assert [each["key"] for each in pod["tolerations"]] == ["mine", "a"]
    assert pod["affinity"].keys() == {"nodeAffinity", "podAntiAffinity"}


def test_a_patch_that_only_undoes_a_mixin_holds():
    nova = Nova(App(), "nova")
    nova.with_(Toleration(key="a"))
    target = deployment(nova.scheduler)
    target.add_json_patch(JsonPatch.remove(f"{TOLERATIONS}/0"), JsonPatch.replace("/spec/replicas", 7))
    assert (
        target.to_json()["spec"]["template"]["spec"]["tolerations"],
        target.to_json()["spec"]["replicas"],
    ) == ([], 7)


def test_metadata_and_dependencies_work_as_in_cdk8s(tmp_path):
    app = App(outdir=str(tmp_path))
    nova = Nova(app, "nova")
    first = cdk8s.Chart(app, "first")
    cdk8s.ApiObject(first, "x", api_version="v1", kind="ConfigMap")
    nova.add_dependency(first)
    target = deployment(nova.scheduler)
    cdk8s.Testing.synth(nova)
    target.metadata.add_label("a", "b")
    target.metadata.add_annotation("c", "d")
    target.metadata.add_finalizers("example.org/x")
    target.metadata.add_owner_reference(api_version="v1", kind="ConfigMap", name="x", uid="1")
    app.synth()
    assert [file.name for file in sorted(tmp_path.iterdir())][1:] == [
        "0001-first.k8s.yaml",
        "0003-nova.k8s.yaml",
    ]
    metadata = Manifests.of(tmp_path).object("Deployment", "nova-scheduler")["metadata"]
    assert (metadata["labels"]["a"], metadata["annotations"], metadata["finalizers"]) == (
        "b",
        {"c": "d"},
        ["example.org/x"],
    )
    assert metadata["ownerReferences"] == [{"apiVersion": "v1", "kind": "ConfigMap", "name": "x", "uid": "1"}]
    assert (target.name, target.metadata.name, target.metadata.get_label("a")) == ("nova-scheduler",) * 2 + (
        "b",
    )


def test_a_user_writes_a_mixin():
    class Ndots(PodMixin):
        dots: int

        def edit_pod(self, pod):
            pod["dnsConfig"] = {"options": [{"name": "ndots", "value": str(self.dots)}]}

    nova = Nova(App(), "nova")
    nova.with_(Ndots(dots=2, only={"component": "api"}), Labels(labels={"a": "b"}))
    assert [each.name for each in Manifests.of(nova).workloads() if "dnsConfig" in each.pod] == [
        "nova-api-osapi"
    ]


def python(program, **options):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, **options)


def test_a_mixin_made_before_cdk8s_is_imported_works():
    done = python(
        "import sys; from constructs_lib import Toleration, NovaSpec; mixin = Toleration(key='early')\n"
        "assert 'jsii' not in sys.modules\n"
        "from constructs_lib import Nova; from cdk8s import App\n"
        "app = App(); Nova(app, 'nova'); app.with_(mixin); print(app.synth_yaml())"
    )
    assert "key: early" in done.stdout, done.stderr


def test_without_node_the_error_says_so():
    assert (
        "`node` is not on PATH" in python("from constructs_lib import Nova", env={"PATH": "/nowhere"}).stderr
    )


def test_a_prompt_can_complete_the_names_without_starting_node():
    done = python("import sys, constructs_lib; print('Nova' in dir(constructs_lib), 'jsii' in sys.modules)")
    assert done.stdout == "True False\n"


def test_every_export_loads():
    assert all(getattr(constructs_lib, name) for name in constructs_lib.__all__)
    assert (Path(constructs_lib.__file__).parent / "py.typed").exists()


def test_a_forgotten_cloud_is_an_error():
    app = App()
    constructs_lib.Memcached(app, "memcached", cloud=Cloud(region="paris"))
    constructs_lib.KubernetesScheduler(app, "scheduler")
    with pytest.raises(SpecError, match="`nova` in its namespace has none"):
        Nova(app, "nova")


def test_a_cloud_forgotten_beside_a_site_is_an_error(tmp_path):
    (tmp_path / "site.yaml").write_text("{cloud: {region: paris}, charts: {memcached: {}}}")
    app = App()
    site = Site.from_file(app, "site", tmp_path / "site.yaml")
    with pytest.raises(SpecError, match="`placement` in its namespace has none"):
        constructs_lib.Placement(app, "placement")
    placement = constructs_lib.Placement(app, "placement", cloud=site.cloud)
    assert (
        Manifests.of(placement).workload("placement-api").conf["keystone_authtoken"]["region_name"] == "paris"
    )


@pytest.mark.parametrize(
    ("second", "cloud", "refused"),
    [("Memcached", None, True), ("Memcached", Cloud(), False), ("Placement", None, False)],
)
def test_a_default_cloud_beside_another_must_look_meant(second, cloud, refused):
    app = App()
    constructs_lib.Placement(app, "first", cloud=Cloud(namespace="production"))
    getattr(constructs_lib, second)(app, "second", cloud=cloud)
    with pytest.raises(RuntimeError, match="`second` has none") if refused else nullcontext():
        assert "namespace: openstack" in app.synth_yaml()


def test_a_patch_cannot_reach_one_of_an_agents_workloads_by_mistake():
    nova = Nova(App(), "nova", NovaSpec(compute=Agent(overrides=[Override(name="gpu", hosts=["a"])])))
    with pytest.raises(RuntimeError, match="cannot find"):
        cdk8s.ApiObject.of(nova.compute)
    assert [each.name for each in nova.compute.workloads] == ["nova-compute-default", "nova-compute-gpu"]


def test_wrong_guesses_at_the_api_say_what_to_write():
    class Copying(PodMixin):
        def edit_pod(self, pod):
            return {**pod, "schedulerName": "x"}

    nova = Nova(App(), "nova")
    with pytest.raises(AttributeError, match="set `replicas` in its chart's spec"):
        nova.scheduler.replicas = 5
    with pytest.raises(TypeError, match=r"write `AntiAffinity\(...\)`"):
        nova.with_(AntiAffinity)
    with pytest.raises(TypeError, match=r"write `with_\(\*mixins\)`"):
        nova.scheduler.with_([AntiAffinity()])
    with pytest.raises(RuntimeError, match="edit_pod` must change its argument in place"):
        nova.with_(Copying())
    with pytest.raises(RuntimeError, match="did you mean `nova-compute-default`"):
        nova.with_(Toleration(key="a", only={"name": "nova-compute"}))
    with pytest.raises(TypeError, match=r"make one with `node\('a', labels\)`"):
        Manifests.of(nova).workload("nova-scheduler").runs_on(["a"])
