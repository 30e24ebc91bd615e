import json

import pytest
import yaml

from constructs_lib import SpecError
from constructs_lib.openstack.scripts.configure import text_of
from constructs_lib.testing import Manifests

SENDERS = {
    "keystone": "keystone-api",
    "glance": "glance-api",
    "nova": "nova-compute-default",
    "neutron": "neutron-server",
    "cinder": "cinder-volume",
    "heat": "heat-engine",
    "ironic": "ironic-conductor",
}


def ceilometer(**spec):
    return Manifests.of({"charts": {"ceilometer": spec}})


def file_of(manifests, component, name):
    return yaml.safe_load(manifests.object("ConfigMap", f"ceilometer-{component}-config")["data"][name])


@pytest.mark.parametrize(("chart", "name"), SENDERS.items())
def test_one_setting_sends_notifications_to_where_ceilometer_reads(chart, name):
    site = {"charts": {chart: {}, "ceilometer": {}}}
    assert "oslo_messaging_notifications" not in Manifests.of(site).workload(name).conf
    manifests = Manifests.of(
        site | {"cloud": {"notifications": True, "queue": {"notifications_vhost": "news"}}}
    )
    sends = manifests.workload(name).conf["oslo_messaging_notifications"]
    assert sends["driver"] == ["messagingv2"]
    assert sends["transport_url"].startswith(f"rabbit://{chart}:")
    assert sends["transport_url"].endswith("/news")
    assert "news" in manifests.workload(f"{chart}-rabbit-init").settings["vhosts"]
    assert manifests.workload("ceilometer-notification").conf["DEFAULT"]["transport_url"].endswith("/news")


def test_polls_merge_by_name():
    manifests = ceilometer(polling={"sensors": None, "mine": {"meters": ["vcpus"], "interval": 60}})
    sources = file_of(manifests, "central", "polling.yaml")["sources"]
    assert {each["name"]: each["interval"] for each in sources} == {
        "servers": 300,
        "storage": 300,
        "mine": 60,
    }


def test_events_go_to_aodh_only_on_request():
    def sinks(**spec):
        return str(file_of(ceilometer(**spec), "notification", "event_pipeline.yaml")["sinks"])

    assert "notifier://" not in sinks()
    assert "notifier://?topic=alarm.all" in sinks(event_alarms=True)


def test_a_publisher_can_come_from_a_secret(monkeypatch):
    url = "https://me:it's@billing.example.org/?a=$b"
    manifests = ceilometer(pipelines={"default": {"publishers": ["udp://one:4952", {"secret": "billing"}]}})
    recipe = json.loads(manifests.object("ConfigMap", "ceilometer-notification-config")["data"]["late.json"])
    pieces = recipe["files"]["pipeline.yaml"]
    monkeypatch.setenv(next(each["env"] for each in pieces if isinstance(each, dict)), url)
    (sink,) = yaml.safe_load("".join(map(text_of, pieces)))["sinks"]
    assert sink["publishers"] == ["udp://one:4952", url]


def test_without_gnocchi_nothing_waits_for_it():
    assert ceilometer().workload("ceilometer-notification").waits_for("ceilometer-db-sync")
    elsewhere = {"default": {"publishers": ["udp://collector:4952"]}}
    assert "ceilometer-db-sync" not in ceilometer(pipelines=elsewhere, event_pipelines=elsewhere)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"pipelines": {"a": {"publishers": ["gnochi://"]}}}, "did you mean `gnocchi`"),
        ({"pipelines": {"a": {"publishers": ["http://me:hunter2@host"]}}}, r"publishers\[0\]: a password"),
        ({"pipelines": {"a": {"publishers": []}}}, "one or more"),
        ({"pipelines": {"a": {"match": ["cpu", "!disk.*"]}}}, "`cpu` cannot stand beside"),
        ({"polling": {"a": {"meters": ["*", "cpu"]}}}, "`cpu` cannot stand beside"),
        ({"central": {"replicas": 2}}, "would each poll everything"),
    ],
)
def test_mistakes_are_refused(spec, message):
    with pytest.raises(SpecError, match=message) as error:
        ceilometer(**spec)
    assert "hunter2" not in str(error.value)


def test_the_agents_reach_only_what_they_poll():
    def host_paths(name):
        volumes = ceilometer(ipmi={}).workload(name).pod["volumes"]
        paths = {each["hostPath"]["path"] for each in volumes if "hostPath" in each}
        return {each for each in paths if not each.startswith("/run/cdk8s-openstack")}

    assert host_paths("ceilometer-compute") == {"/run/libvirt"}
    assert host_paths("ceilometer-ipmi") == {"/dev/ipmi0"}
