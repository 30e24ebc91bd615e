import json

import pytest

from constructs_lib import SpecError
from constructs_lib.charts.libvirt.scripts.daemon import outer_cgroups
from constructs_lib.k8s.scripts.program import Stop
from constructs_lib.testing import Manifests
from tests.sites import build, full_site

UUID = "457eb676-33da-42ec-9a8c-9293d545c337"


def test_nova_and_libvirt_agree():
    manifests = Manifests.of({"charts": {"libvirt": {}, "nova": {"compute": {"rbd": {}}}}})
    nova, libvirt = (manifests.workload(name) for name in ("nova-compute-default", "libvirt-libvirt-default"))
    options = nova.conf["libvirt"]
    assert (options["live_migration_scheme"], options["live_migration_with_native_tls"]) == ("tls", "true")
    assert "listen_tcp = 0\nlisten_tls = 1\n" in libvirt.files["/opt/config/libvirtd.conf"]
    assert "migrate_tls_force = 1\n" in libvirt.files["/opt/config/qemu.conf"]
    assert nova.waits_for(libvirt.name)
    (keys,) = [each["projected"]["sources"] for each in libvirt.pod["volumes"] if "projected" in each]
    items = [{"key": "key", "path": options["rbd_secret_uuid"]}]
    assert keys == [
        {"secret": {"name": f"ceph-client-{options['rbd_user']}", "items": items, "optional": True}}
    ]


def test_a_key_that_the_site_names_must_exist():
    site = full_site("libvirt") | {"cloud": {"ceph": {"keys": {"cinder": {"secret": "mine"}}}}}
    assert '"optional": true' not in json.dumps(build(site)["libvirt"])


def test_only_the_init_container_sees_the_authoritys_key():
    libvirt = Manifests.of(full_site("libvirt")).workload("libvirt-libvirt-default")
    assert "authority" in json.dumps(libvirt.container("certificates")["volumeMounts"])
    assert "authority" not in json.dumps(libvirt.container("libvirt"))


def test_settings_merge_by_node():
    large = {"name": "large", "labels": {"a": "b"}, "qemu": {"max_files": None, "nvram": ['a "b"', "it's"]}}
    settings = {"qemu": {"max_files": 9, "user": "root"}, "overrides": [large]}
    manifests = Manifests.of({"charts": {"libvirt": {"libvirt": settings}}})
    usual, own = (
        manifests.workload(f"libvirt-libvirt-{name}").files["/opt/config/qemu.conf"].splitlines()
        for name in ("default", "large")
    )
    assert {*usual} ^ {*own} == {"max_files = 9", """nvram = ['a "b"', "it's"]"""}
    assert 'user = "root"' in own


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"libvirt": {"qemu": {"vnc_password": "x"}}}, "a password cannot be written"),
        ({"libvirt": {"libvirtd": {"log_filters": "a\nlisten_tcp = 1"}}}, "only one line"),
        ({"libvirt": {"qemu": {"nvram": ["'\""]}}}, "one kind of quote"),
        ({"ceph_secrets": {UUID: {"secret": "x"}}}, "holds the key of `ceph_user`"),
    ],
)
def test_a_mistake_is_refused(settings, message):
    with pytest.raises(SpecError, match=message):
        build({"charts": {"libvirt": settings}})


def test_libvirtd_leaves_every_hierarchy_of_cgroup_v1_or_does_not_start(tmp_path):
    with pytest.raises(Stop, match="guests would die with this pod"):
        outer_cgroups(tmp_path)
    for name in ("cpu,cpuacct", "cpuset", "freezer"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "cgroup.procs").touch()
    (tmp_path / "cpu").symlink_to("cpu,cpuacct")
    groups = [tmp_path / name / "cdk8s-openstack-libvirt" for name in ("cpu,cpuacct", "freezer")]
    assert outer_cgroups(tmp_path) == [f"{each}/cgroup.procs" for each in groups]
    assert all(each.is_dir() for each in groups)
