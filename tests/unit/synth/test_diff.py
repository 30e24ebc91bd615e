import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from constructs_lib.k8s.objects import mark
from constructs_lib.k8s.seal import seal
from constructs_lib.model.objects import Model
from synth.diff import compare
from synth.main import run
from tests.unit.samples import (
    account,
    binding,
    config_map,
    mounting,
    obj,
    on_hosts,
    rule,
    secret,
    service,
    workload,
    written,
)

PASSWORDS = ("hunter2", "swordfish")


@pytest.fixture
def diff(tmp_path, capsys):
    """The exit code and output. A dict is a site, and a list holds objects."""

    def diff(old, new, *flags):
        sides = [
            str(written(tmp_path / f"{name}.yaml", [side] if isinstance(side, dict) else side))
            for name, side in (("old", old), ("new", new))
        ]
        return run(["diff", *sides, *flags]), capsys.readouterr().out

    return diff


@pytest.fixture
def report(diff):
    """Details by section and object."""

    def report(old, new):
        status, text = diff(old, new, "--format=json")
        sections = json.loads(text)
        assert status == (3 if "risks" in sections else 1 if sections else 0)
        return {
            key: {e["object"]["name"]: e["details"] for e in entries} for key, entries in sections.items()
        }

    return report


def nova(cloud=None, **spec):
    return {"cloud": cloud or {}, "charts": {"nova": spec}}


def osds(hosts=("s1", "s2"), devices=("a", "b"), **spec):
    group = {"name": "hdd", "hosts": list(hosts), "devices": [f"/dev/disk/by-path/{d}" for d in devices]}
    cluster = {"fsid": "2f0b6a52-7c1e-4d55-9a43-0d6c1f3b8e77", "mon_hosts": ["192.0.2.11"]}
    return {"charts": {"ceph-osd": {**cluster, "groups": [group], **spec}}}


def test_a_site_does_not_differ_from_its_own_output(tmp_path, capsys):
    site = str(written(tmp_path / "site.yaml", [nova()]))
    assert run(["synth", site, "-o", str(tmp_path / "dist")]) == 0
    capsys.readouterr()
    assert run(["diff", str(tmp_path / "dist"), site]) == 0
    assert capsys.readouterr().out == "No changes.\n"


def test_one_option_is_one_line_and_one_restart(report):
    line = "~ nova.conf [filter_scheduler] host_subset_size: 2 -> 3"
    old, new = (nova(scheduler={"conf": {"filter_scheduler": {"host_subset_size": n}}}) for n in (2, 3))
    found = report(old, new)
    assert list(found.pop("config").values()) == [[line]]
    assert found == {"restarts": {"nova-scheduler": [line]}}


def test_an_option_from_a_secret_names_the_secret(report):
    new = nova(scheduler={"conf": {"vault": {"root_token_id": {"secret": "vault", "key": "token"}}}})
    line = "+ nova.conf [vault] root_token_id = <key token of Secret vault>"
    assert report(nova(), new)["restarts"] == {"nova-scheduler": [line]}


def test_scaling_restarts_nothing(report):
    old, new = (nova(scheduler={"replicas": n}) for n in (2, 5))
    assert report(old, new) == {"changed": {"nova-scheduler": ["~ spec.replicas: 2 -> 5"]}}


def test_a_new_override_shows_only_its_own_options(report):
    override = {"name": "gpu", "hosts": ["h1"], "conf": {"DEFAULT": {"reserved_host_cpus": 7}}}
    found = report(nova(), nova(compute={"overrides": [override]}))
    assert [lines[1:] for lines in found["config"].values()] == [
        ["+ nova.conf [DEFAULT] reserved_host_cpus = 7"]
    ]
    assert set(found) == {"config", "restarts", "added"}
    assert list(found["restarts"]) == ["nova-compute-default"]


def test_a_new_release_cannot_be_undone_and_runs_the_migration(report):
    found = report(nova(), nova({"release": "2026.2"}))
    assert "OpenStack 2026.1 -> 2026.2" in found["risks"]["nova-scheduler"][0]
    assert any("2026.2" in line for line in found["jobs"]["nova-db-sync"])
    assert not {"added", "removed", "rejected"} & found.keys()


@pytest.mark.parametrize(
    ("chart", "cloud", "spec", "words"),
    [
        ("neutron", {}, {"backend": "ovn"}, "leaves the network backend openvswitch"),
        ("cinder", {"ceph": {"secret_uuid": "00000000-7c1e-4d55-9a43-0d6c1f3b8e77"}}, {}, "rbd_secret_uuid"),
        ("heat", {"queue": {"quorum_queues": False}}, {}, "its queues' type"),
    ],
)
def test_settings_that_cannot_change_under_a_running_cloud(report, chart, cloud, spec, words):
    assert words in str(report({"charts": {chart: {}}}, {"cloud": cloud, "charts": {chart: spec}})["risks"])


def test_a_rebuilt_image_of_the_same_release_is_no_risk(report):
    found = report(nova(), nova(image="mirror.example.org/nova:2026.1-fix1"))
    assert "risks" not in found
    assert "nova-scheduler" in found["restarts"]


@pytest.mark.parametrize(
    ("new", "words"),
    [
        (osds(hosts=["s1"]), "stops the OSDs of /dev/disk/by-path/a on s2 at once"),
        (osds(devices=["a"]), "is removed, with the OSDs of /dev/disk/by-path/b on s1, s2"),
        (osds(fsid="00000000-7c1e-4d55-9a43-0d6c1f3b8e77"), "changes its `fsid`"),
        (osds(osd={"rollout": {"strategy": "RollingUpdate"}}), "leaves OnDelete"),
        (osds(osd={"node_selector": {"new": "label"}}), "selects its nodes more narrowly"),
        (osds(osd={"image": "example/ceph-daemon:v21.2.0"}), "ceph 20 -> 21"),
    ],
)
def test_what_endangers_an_osd_has_its_own_exit_code(diff, new, words):
    status, text = diff(osds(), new)
    assert status == 3
    assert words in text.split("\n\n")[0]


def test_growing_ceph_is_no_risk(report):
    assert "risks" not in report(osds(), osds(hosts=["s1", "s2", "s3"], devices="abc"))


def test_osds_wait_for_the_job_that_restarts_them(report):
    found = report(osds(), osds(conf={"osd": {"osd_max_backfills": 2}}))
    assert "restarts" not in found
    assert [lines[0].endswith("[osd] osd_max_backfills = 2") for lines in found["on_delete"].values()] == [
        True
    ] * 2
    assert list(found["jobs"]) == ["ceph-osd-post-apply"]


def helm_osd(**pod):
    env = [{"name": "STORAGE_LOCATION", "value": "/dev/sdb"}]
    labels = {"application": "ceph", "component": "osd"}
    return workload("osd-default", "DaemonSet", labels=labels, container={"env": env}, **pod)


def rook(kind, **spec):
    return obj(kind, "x", "ceph.rook.io/v1", spec=spec)


def database(image="mariadb:11.4.2", replicas=3):
    claims = {"volumeClaimTemplates": [{"metadata": {"name": "data"}}], "replicas": replicas}
    return workload("db", "StatefulSet", container={"image": image}, spec=claims)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (helm_osd(), None, "no other DaemonSet takes them over in place"),
        (helm_osd(tolerations=[{"key": "storage"}]), helm_osd(), "loses a toleration"),
        (helm_osd(), helm_osd(affinity=on_hosts("h1")), "more narrowly"),
        (obj("PersistentVolumeClaim", "x"), None, "deletes the volume's data"),
        (database(), None, "it holds data"),
        (database(), database(replicas=1), "from 3 replicas to 1"),
        (database(), database("mariadb:11.8.1"), "mariadb 11.4 -> 11.8"),
        (database(), database("mariadb:11.4.9"), None),
        (
            secret("keystone-fernet-keys", {"0": "a"}),
            secret("keystone-fernet-keys", {"0": "b"}),
            "keys change",
        ),
        (rook("CephFilesystem"), None, "its operator may delete the data"),
        (
            rook("CephBlockPool", replicated={"size": 3}),
            rook("CephBlockPool", replicated={"size": 2}),
            "3 -> 2",
        ),
        (rook("CephBlockPool", replicated={"size": 2}), rook("CephBlockPool", replicated={"size": 3}), None),
        (
            rook("CephObjectStore", preservePoolsOnDelete=True),
            rook("CephObjectStore"),
            "preservePoolsOnDelete",
        ),
        (
            rook("CephCluster", storage={"nodes": [{"name": "a"}, {"name": "b"}]}),
            rook("CephCluster", storage={"nodes": [{"name": "a"}]}),
            "- storage.nodes[b]",
        ),
        (workload("x"), None, None),
    ],
)
def test_risks_in_any_manifests(report, old, new, words):
    other = config_map("other", {})
    risks = report([old, other], [new, other]).get("risks")
    assert words in str(risks) if words else risks is None


def helms(name, component, kind="Deployment", claim=None, **options):
    labels = {"application": "glance", "component": component, "release_group": "glance"}
    volumes = [{"name": "a", "persistentVolumeClaim": {"claimName": claim}}] if claim else []
    return workload(name, kind, labels=labels, volumes=volumes, **options)


def ours(manifest):
    return mark(manifest, "cloud")


def test_a_take_over_removes_only_what_it_retires(report):
    stay = [
        obj("PersistentVolumeClaim", "images"),
        secret("keystone-fernet-keys", {"0": "a"}),
        helms("db", "db", "StatefulSet", spec={"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}),
    ]
    old = [*stay, helms("api-0a1b", "api", claim="images")]
    found = report(old, [ours(helms("api", "api", claim="images"))])
    assert "risks" not in found
    assert list(found["left"]) == ["images", "keystone-fernet-keys", "db"]
    assert list(found["removed"]) == ["api-0a1b"]
    assert "mounts its claim images" in report(old, [ours(helms("api", "api"))])["risks"]["api-0a1b"][0]
    assert "db" in report(old, [ours(helms("new", "db", "StatefulSet", spec=stay[2]["spec"]))])["risks"]
    # Helm itself does delete them.
    assert "images" in report(old, [helms("api", "api", claim="images")])["risks"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[DEFAULT]\nenabled_backends=a,b", "[DEFAULT]\nenabled_backends=a", "the backend b is removed"),
        ("[DEFAULT]\nenabled_backends=a", "[DEFAULT]\nenabled_backends=a,b", None),
        ("[a]\nrbd_pool=one", "[a]\nrbd_pool=two", "[a] rbd_pool changes"),
        ("[a]\nx=1", "[a]\nx=1\nbackend_host=new", "[a] backend_host changes"),
        ("[a]\nx=1", "[a]\nx=1\n[b]\nbackend_host=new", None),
    ],
)
def test_options_by_which_a_service_finds_its_data(report, old, new, words):
    def side(text):
        etc = config_map("etc", {"cinder.conf": text})
        return seal([etc, workload("volume", **mounting(etc))])

    risks = report(side(old), side(new)).get("risks")
    assert words in str(risks) if words else risks is None


def test_config_in_a_secret_is_read_option_by_option(report):
    def side(ratio, password):
        text = f"[DEFAULT]\ncpu_allocation_ratio={ratio}\nacme={password}\n[neutron]\npassword={password}"
        return [secret("etc", {"nova.conf": text})]

    assert report(side(1, "a"), side(2, "b"))["config"]["etc"] == [
        "~ nova.conf [DEFAULT] cpu_allocation_ratio: 1 -> 2",
        "~ nova.conf [DEFAULT] acme: changed (hidden)",
        "~ nova.conf [neutron] password: changed (hidden)",
    ]


def test_config_that_moves_out_of_a_secret_is_still_compared(report):
    old = secret("etc", {"nova.conf": "[DEFAULT]\ndebug=true\nacme=hunter2\ncompute_driver=x"})
    new = config_map("conf", {"nova.conf": "[DEFAULT]\ndebug = false\ncompute_driver = x"})
    sides = ([each, workload("a", **mounting(each))] for each in (old, new))
    assert report(*sides)["config"] == {
        "a": ["~ nova.conf [DEFAULT] debug: true -> false", "- nova.conf [DEFAULT] acme (hidden)"]
    }


def places_of(password):
    files = {
        "raw": password,
        "nova.conf": f"[DEFAULT]\ntransport_url=rabbit://u:{password}@q\nmy_ip=x://u:{password}@h\n[x]\ny={password}",
        "clouds.yaml": f"clouds: {{a: {{auth: {{pw: {password}}}, more: [{password}, {{b: {password}}}]}}}}",
        "init.sh": f"#!/bin/sh\nlogin {password}",
        "my.cnf": f"[client]\nx = {password}",
    }
    last = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps({"data": {"raw": password}})}
    env = {
        "DB": f"mysql://root:{password}@db",
        "OS_PASSWORD": password,
        "CEPH_CINDER_KEYRING": password,
        "ROOT_PW": password,
        "MOUNT_OPTIONS": f"user=a,pass={password}",
        "S": json.dumps({"api_token": password}),
    }
    container = {
        "env": [{"name": name, "value": value} for name, value in env.items()],
        "args": ["--password", password],
        "command": ["sh", "-c", f"run --admin-pass={password}"],
    }
    return [
        secret("encoded", files, annotations=last),
        obj("Secret", "plain", stringData=files),
        config_map("open", {"nova.conf": f"[neutron]\npassword={password}", "run.sh": files["init.sh"]}),
        workload("app", **mounting(secret("encoded", {}), container=container)),
        # Helm's output repeats variables, so that they cannot be compared by name.
        workload("twice", container={"env": [{"name": "OS_PASSWORD", "value": password}] * 2}),
        obj(
            "Thing",
            "custom",
            "example.org/v1",
            spec={"passwords": {"root": password}, "users": [{"password": password}]},
        ),
    ]


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_no_secret_is_printed(diff, form):
    old, new = map(places_of, PASSWORDS)
    emptied = [{k: v for k, v in each.items() if k not in ("data", "stringData")} for each in old[:3]]
    for sides in (old, new), ([*emptied, workload("app")], new), (old, [*emptied, workload("app")]):
        status, text = diff(*sides, f"--format={form}")
        assert status == 1
        assert "(hidden)" in text
        assert not any(password in text for password in PASSWORDS)


def test_a_policy_file_is_read_rule_by_rule(report):
    old, new = ([config_map("etc", {"policy.yaml": f"a: role:{role}\nb: '@'\n"})] for role in ("x", "y"))
    assert report(old, new) == {"config": {"etc": ["~ policy.yaml a: role:x -> role:y"]}}


def test_pods_that_miss_a_change_are_named_and_others_are_not(report):
    def side(value):
        etc = config_map("etc", {"a.ini": f"[s]\nx={value}", "b.ini": ""})
        return [etc, *(workload(name, **mounting(etc, "/f", subPath=f"{name}.ini")) for name in "ab")]

    assert report(side(1), side(2))["stale"] == {"a": ["~ a.ini [s] x: 1 -> 2"]}


def test_a_job_of_the_same_name_cannot_change_unless_it_is_a_hook(report):
    def sides(**options):
        return ([workload("j", "Job", container={"image": image}, **options)] for image in "ab")

    assert list(report(*sides())) == ["rejected"]
    assert list(report(*sides(annotations={"helm.sh/hook": "post-upgrade"}))) == ["jobs"]


def test_a_bare_pod_or_a_cron_job_is_changed_and_does_not_restart(report):
    def side(image):
        pod = obj("Pod", "p", spec={"containers": [{"name": "c", "image": image}]})
        return [pod, workload("c", "CronJob", container={"image": image})]

    assert report(side("a"), side("b")) == {"changed": {"p": ["~ image a -> b"], "c": ["~ image a -> b"]}}


def test_only_rights_that_are_new_are_gained(report):
    old = account("a", rule("*", "pods"), rule("get", "secrets", resourceNames=["one"]))
    new = account("a", rule("get list", "pods secrets"))
    assert report(old, new)["rights"] == {"a": ["+ get, list secrets in cloud"]}
    assert "rights" not in report(account("a", rule("*", "*")), new)
    assert "ClusterRole admin" in report([], [binding("a", "admin", "ClusterRole")])["rights"]["a"][0]


def test_power_over_the_host_is_a_right_too(report):
    new = workload("a", hostPID=True, container={"securityContext": {"privileged": True}})
    assert report([workload("a")], [new])["rights"] == {"a": ["+ hostPID", "+ a privileged container"]}


def test_the_text_form(diff):
    old = [workload("a"), workload("b"), service("gone"), service("same")]
    new = [*(workload(name, container={"image": "example/app:2"}) for name in "ab"), service("same")]
    assert diff(old, new) == (
        1,
        "Pods restart (2)\n"
        "  Deployment cloud/a, b\n"
        "    ~ image example/app: 1 -> 2\n\n"
        "Removed (1)\n"
        "  Service cloud/gone\n",
    )


def test_the_report_is_utf_8_in_any_locale(diff, monkeypatch):
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert diff(*([config_map("etc", {"zone": name})] for name in ("bern", "zürich")))[0] == 1
    assert "zürich".encode() in stream.buffer.getvalue()


def test_a_value_cannot_leave_its_markdown_fence(diff):
    old, new = ([config_map("etc", {"a.ini": f"[s]\nx={value}"})] for value in ("1", "```@all<b>\n ```"))
    _, text = diff(old, new, "--format=markdown")
    heading, _, opening, *body, closing = text.splitlines()
    assert (heading, opening, closing) == ("### Config (1)", "````diff", "````")
    assert all(line.startswith(("# ", "~ ")) for line in body)


VALUES = st.recursive(
    st.sampled_from([0, 1, True, "", "a", "1", "[1]", "[ 1]", '{"a":1}', "[s]\nx=1", "[s]\nx=1\n#c"]),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "value", "a"]), inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(VALUES, VALUES)
def test_any_change_is_reported(old, new):
    sides = (Model([obj("Thing", "x", "example.org/v1", spec={"field": each})]) for each in (old, new))
    assert bool(compare(*sides)) == (old != new)
