import pytest

from constructs_lib import SpecError
from constructs_lib.testing import Manifests

NETWORK = {"physical_network": "ironic", "cidr": "198.51.100.0/24"}


def ironic(**spec):
    return Manifests.of({"charts": {"ironic": spec}})


def test_only_the_tftp_server_runs_as_root_and_nothing_is_privileged():
    conductor = ironic().workload("ironic-conductor")
    contexts = {each["name"]: each["securityContext"] for each in conductor.containers}
    assert conductor.pod["hostNetwork"]
    assert [name for name, each in contexts.items() if each.get("runAsUser") == 0] == ["ironic-conductor-pxe"]
    assert not any(each.get("privileged") for each in contexts.values())


def test_the_boot_servers_see_no_password_and_write_no_state():
    for server in ironic().workload("ironic-conductor").containers[1:]:
        mounts = {each["name"]: each for each in server["volumeMounts"]}
        assert mounts.get("etc-ironic", {"subPath": "nginx"})["subPath"] == "nginx"
        assert mounts["var-lib-ironic"]["readOnly"]


def test_tftp_can_be_left_out():
    containers = ironic(conductor={"tftp": False}).workload("ironic-conductor").containers
    assert [each["name"] for each in containers] == ["ironic-conductor", "ironic-conductor-http"]


def test_an_ipv6_address_gets_brackets_in_the_boot_url():
    conf = ironic(conductor={"network": "2001:db8::/64"}).workload("ironic-conductor").conf
    assert conf["deploy"]["http_url"].startswith("http://[")
    assert conf["deploy"]["http_url"].endswith("]:8080")


def test_the_conductor_uses_the_cleaning_network():
    assert "ironic-cleaning-network" not in ironic()
    manifests = ironic(cleaning_network={**NETWORK, "name": "wash"})
    assert manifests.workload("ironic-conductor").conf["neutron"]["cleaning_network"] == "wash"
    assert manifests.workload("ironic-cleaning-network").settings["network"]["shared"] is False


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"first": "198.51.100.9"}, "give both"),
        ({"first": "198.51.100.10", "last": "198.51.100.9"}, "last: 198.51.100.9 is below `first`"),
        ({"gateway": "192.0.2.1"}, "gateway: 192.0.2.1 is outside 198.51.100.0/24"),
        ({"gateway": "router"}, "gateway: 'router' does not appear to be"),
    ],
)
def test_a_wrong_address_is_refused(fields, message):
    with pytest.raises(SpecError, match=message):
        ironic(cleaning_network=NETWORK | fields)


def test_novas_service_keeps_its_driver_and_gets_no_database():
    site = {
        "charts": {"nova": {"compute_ironic": {}, "conf": {"DEFAULT": {"compute_driver": "fake.FakeDriver"}}}}
    }
    compute = Manifests.of(site).workload("nova-compute-ironic", kind="StatefulSet")
    assert compute.conf["DEFAULT"]["compute_driver"] == "ironic.IronicDriver"
    assert compute.waits_for("ironic-api")
    assert "nova-database-password" not in {each.name for each in compute.references}
