import subprocess
from pathlib import Path

import pytest

import constructs_lib
from constructs_lib import SpecError
from constructs_lib.openstack.catalogue import lookup
from constructs_lib.testing import Manifests

NFS = {"type": "nfs", "server": "2001:db8::1", "path": "/volumes", "mount_options": "vers=4.1"}
LVM = {"type": "lvm", "node": "stor-01"}
DRIVER = {"type": "driver", "driver": "vendor.Driver"}
CLUSTER = {"locks": "etcd3+http://etcd:2379"}


def cinder(**spec):
    return Manifests.of({"charts": {"cinder": spec}})


def pod(manifests, name):
    return manifests.workload(name).template["spec"]


def privileged(manifests):
    return {
        each.name
        for each in manifests.workloads()
        if each.template["spec"]["containers"][0]["securityContext"].get("privileged")
    }


def test_the_defaults_find_the_volumes_of_openstack_helm():
    conf = cinder().workload("cinder-volume").conf
    assert conf["DEFAULT"]["host"] == "cinder-volume-worker"
    assert conf["DEFAULT"]["volume_name_template"] == "%s"
    assert conf["DEFAULT"]["enabled_backends"] == "rbd1"
    assert (conf["rbd1"]["rbd_pool"], conf["rbd1"]["rbd_user"]) == ("cinder.volumes", "cinder")


def test_a_backend_keeps_its_name_in_the_config_and_gets_a_valid_one_in_kubernetes():
    manifests = cinder(backends={"RBD_ssd": {"type": "rbd"}, "LVM_1": LVM})
    assert manifests.workload("cinder-volume").conf["DEFAULT"]["enabled_backends"] == "RBD_ssd"
    (local,) = (each for each in manifests.workloads() if each.name.startswith("cinder-volume-lvm-1-"))
    assert local.conf["DEFAULT"]["enabled_backends"] == "LVM_1"
    assert set(manifests.workload("cinder-bootstrap").settings["types"]) == {"RBD_ssd", "LVM_1"}


def test_each_lvm_backend_runs_on_its_node_alone():
    manifests = cinder(backends={"a": LVM, "b": LVM | {"node": "stor-02"}})
    assert "cinder-volume" not in manifests
    assert pod(manifests, "cinder-volume-a")["nodeSelector"] == {"kubernetes.io/hostname": "stor-01"}
    assert pod(manifests, "cinder-volume-b")["nodeSelector"] == {"kubernetes.io/hostname": "stor-02"}
    a, b = (manifests.object("Deployment", f"cinder-volume-{name}")["spec"]["selector"] for name in "ab")
    assert a != b


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({}, set()),
        ({"backends": {"x": DRIVER | {"privileged": False}}}, set()),
        ({"backends": {"x": DRIVER}}, {"cinder-volume", "cinder-backup"}),
        ({"backends": {"x": NFS}}, {"cinder-volume", "cinder-backup"}),
        ({"backends": {"x": LVM, "y": {"type": "rbd"}}}, {"cinder-volume-x", "cinder-backup"}),
        ({"backup": {"target": {"type": "nfs", "server": "filer", "path": "/b"}}}, {"cinder-backup"}),
    ],
)
def test_only_pods_that_need_the_host_are_privileged(spec, expected):
    assert privileged(cinder(**spec)) == expected


@pytest.mark.parametrize(
    "target",
    [
        {"type": "swift"},
        {"type": "nfs", "server": "filer", "path": "/b"},
        {"type": "s3", "url": "https://s3", "access_key": {"secret": "a"}, "secret_key": {"secret": "b"}},
    ],
    ids=lambda target: target["type"],
)
def test_cinder_knows_the_options_that_no_live_test_reads(target):
    manifests = cinder(backends={"filer": NFS, "local": LVM}, backup={"target": target})
    for name, section in {"volume": "filer", "volume-local": "local", "backup": "DEFAULT"}.items():
        options = manifests.workload(f"cinder-{name}").conf[section]
        assert [each for each in options if not lookup("cinder", section, each)] == []


def test_an_nfs_share_is_written_as_mount_reads_it():
    section = cinder(backends={"x": NFS}).workload("cinder-volume").conf["x"]
    assert (section["nas_host"], section["nas_mount_options"]) == ("[2001:db8::1]", "-o vers=4.1")


def test_a_drivers_password_reaches_only_its_own_pod():
    manifests = cinder(backends={"x": DRIVER | {"options": {"san_password": {"secret": "array"}}}})
    holders = [
        each.name for each in manifests.workloads() if "array" in [ref.name for ref in each.references]
    ]
    assert holders == ["cinder-volume"]


def test_no_mount_of_the_backup_pod_is_inside_the_ceph_config_map():
    mounts = [each["mountPath"] for each in pod(cinder(), "cinder-backup")["containers"][0]["volumeMounts"]]
    assert "/etc/ceph/ceph.client.cinder.keyring" in mounts
    assert "/etc/ceph" not in mounts


def test_the_order_of_backends_restarts_nothing():
    one, other = cinder(backends={"a": NFS, "b": DRIVER}), cinder(backends={"b": DRIVER, "a": NFS})
    assert one.workload("cinder-volume").template == other.workload("cinder-volume").template


def test_the_probe_follows_a_backends_own_host():
    manifests = cinder(backends={"ssd": {"type": "rbd", "options": {"backend_host": "rbd:volumes"}}})
    probe = pod(manifests, "cinder-volume")["containers"][0]["readinessProbe"]
    assert probe["exec"]["command"][-1] == "rbd:volumes@ssd"


def test_backups_default_to_ceph_only_where_there_is_one():
    assert "ceph" in cinder().workload("cinder-backup").conf["DEFAULT"]["backup_driver"]
    without = cinder(backends={"x": NFS})
    assert "swift" in without.workload("cinder-backup").conf["DEFAULT"]["backup_driver"]
    assert not [each for each in without.prerequisites() if "ceph" in str(each)]


@pytest.mark.parametrize("name", ["cinder-volume", "cinder-backup"])
def test_no_two_pods_share_a_service_name(name):
    spec = cinder().object("Deployment", name)["spec"]
    assert (spec["replicas"], spec["strategy"]["type"]) == (1, "Recreate")


def test_a_cluster_shares_its_locks_with_the_api():
    manifests = cinder(cluster=CLUSTER)
    assert manifests.object("StatefulSet", "cinder-volume")["spec"]["replicas"] == 2
    for name in ("cinder-api", "cinder-volume", "cinder-backup"):
        assert manifests.workload(name).conf["coordination"]["backend_url"] == CLUSTER["locks"]


def test_service_tokens_are_sent_and_checked():
    manifests = cinder()
    assert (
        manifests.workload("cinder-api").conf["keystone_authtoken"]["service_token_roles_required"] == "true"
    )
    for name in ("cinder-api", "cinder-volume", "cinder-backup"):
        assert manifests.workload(name).conf["service_user"]["send_service_user_token"] == "true"


def test_without_the_internal_tenant_nothing_needs_it():
    volume = cinder(internal_tenant={"enabled": False}).workload("cinder-volume")
    assert volume.conf["rbd1"]["image_volume_cache_enabled"] == "false"
    assert "internal-tenant" not in str(volume.template)


def test_the_stand_in_for_sudo_passes_every_word_on():
    script = Path(constructs_lib.__file__).parent / "charts/cinder/scripts/sudo.sh"
    command = ["sh", script, "cinder-rootwrap", "rootwrap.conf", "printf", "%s|", "a b", "*"]
    assert subprocess.check_output(command, text=True) == "a b|*|"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"volume": {"replicas": 2}}, "volume.replicas: two pods .* set `cluster`"),
        ({"volume": {"autoscale": {"max": 3}}}, "volume.autoscale: two pods"),
        ({"volume": {"rollout": {"strategy": "RollingUpdate"}}}, "volume.rollout.strategy: two pods"),
        ({"backup": {"replicas": 2}, "cluster": CLUSTER}, "backup.replicas: two pods"),
        ({"cluster": {"locks": "file:///tmp"}}, "cluster.locks: such locks hold within one pod"),
        ({"cluster": {"locks": "redis://:hunter2@redis"}}, r"cluster.locks: a password cannot be written"),
        ({"cluster": CLUSTER, "backends": {"x": LVM}}, "backends.x: cinder cannot run this driver"),
        ({"backends": {"Database": NFS}}, "backends.Database: cinder's config has a section"),
        ({"backends": {"ssd": NFS, "SSD": NFS}}, "backends.SSD: cinder's config has a section"),
        ({"backends": {"x": {"type": "rdb"}}}, "backends.x.type: .* did you mean `rbd`"),
        (
            {"backends": {"x": DRIVER | {"options": {"san_password": "hunter2"}}}},
            "options.san_password: a pass",
        ),
        ({"volume_types": {"t": {"backend": "rbd2"}}}, "volume_types.t.backend: .* did you mean `rbd1`"),
        ({"conf": {"DEFAULT": {"host": "x"}}}, "conf.DEFAULT.host: follows from `host`"),
        ({"backends": {"x": {"type": "rbd", "user": "client.cinder"}}}, "x.user: .* without `client.`"),
        ({"conf": {"rdb1": {"rbd_pool": "b"}}}, "conf.rdb1: unknown backend .* did you mean `rbd1`"),
        (
            {"volume_types": {"fast": {}}, "conf": {"DEFAULT": {"default_volume_type": "fats"}}},
            "default_volume_type: .* did you mean `fast`",
        ),
    ],
)
def test_mistakes_are_refused(spec, message):
    with pytest.raises(SpecError, match=message) as error:
        cinder(**spec)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("backend", "section", "options"),
    [
        (NFS, "X", {"nfs_mount_attempts": "5"}),
        (NFS, "login", {"username": "me"}),
        (DRIVER, "replica", {"san_ip": "192.0.2.2"}),
    ],
)
def test_a_section_may_be_a_backends_a_plugins_or_a_replicas(backend, section, options):
    conf = cinder(backends={"x": backend}, conf={section: options}).workload("cinder-api").conf
    assert conf[section] == options


def test_a_key_is_named_after_its_client_alone():
    with pytest.raises(SpecError, match=r"keys\.client\.cinder: .* without `client\.`"):
        Manifests.of(
            {"cloud": {"ceph": {"keys": {"client.cinder": {"secret": "a"}}}}, "charts": {"cinder": {}}}
        )
