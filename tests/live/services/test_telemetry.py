"""gnocchi, ceilometer and aodh, with glance as a service that has something to report."""

import contextlib
import http.server
import json
import socket
import threading
import uuid
from unittest import mock

import pytest

from tests.live.ceph.cluster import CephCluster
from tests.live.ceph.storage_cloud import with_ceph_modules
from tests.live.runner.images import IMAGES

CHARTS = {
    "gnocchi": {
        "storage": {"type": "file"},
        "conf": {"metricd": {"metric_processing_delay": 2}, "statsd": {"flush_delay": 1}},
        "paste": {"app:healthcheck": {"detailed": True}},
        "resource_cleaner": {"after_days": 30},
        "smoke_test": {},
    },
    "ceilometer": {"event_alarms": True, "polling": {"storage": None}},
    "aodh": {
        "conf": {"DEFAULT": {"event_alarm_cache_ttl": 0}, "evaluator": {"evaluation_interval": 3}},
        "alarm_cleaner": {"after_days": 30},
        "smoke_test": {},
    },
    "glance": {"metadefs_load": {"enabled": False}},
}


class Api:
    def __init__(self, connection, service_type):
        self._session, self._where = connection.session, {"service_type": service_type}

    def __call__(self, path, body=None, **options):
        method = "GET" if body is None else "POST"
        response = self._session.request(path, method, json=body, endpoint_filter=self._where, **options)
        return response.json() if response.ok and response.content else None


@pytest.fixture(scope="module")
def outer():
    """For servers that must outlast the pods."""
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture(scope="module")
def admin(running, outer):
    with (
        mock.patch.dict(IMAGES, gnocchi=with_ceph_modules(IMAGES["gnocchi"])),
        running(**CHARTS) as connection,
    ):
        yield connection


@pytest.fixture(scope="module")
def gnocchi(admin):
    return Api(admin, "metric")


@pytest.fixture(scope="module")
def aodh(admin):
    return Api(admin, "alarming")


@pytest.fixture(scope="module")
def hook(cloud):
    """A URL, and the bodies that it has been sent."""
    calls = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with http.server.HTTPServer((cloud.cluster.network.gateway, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield "http://{}:{}/".format(*server.server_address), calls
        server.shutdown()


def new_image(admin):
    fields = {"name": "sample", "disk_format": "raw", "container_format": "bare"}
    return admin.image.post("/images", json=fields).json()["id"]


def values(cloud, gnocchi, metric):
    """Once metricd has aggregated some."""
    found = cloud.cluster.wait_until(lambda: gnocchi(f"/v1/{metric}/measures", raise_exc=False), metric)
    return {value for _, _, value in found}


def write_and_read(cloud, gnocchi):
    metric = "metric/" + gnocchi("/v1/metric", {"archive_policy_name": "low"})["id"]
    gnocchi(f"/v1/{metric}/measures", [{"timestamp": "2026-01-01T00:00", "value": 40}])
    assert values(cloud, gnocchi, metric) == {40}
    return metric


def test_a_measure_is_written_and_read(cloud, gnocchi):
    write_and_read(cloud, gnocchi)


def test_gnocchi_takes_no_name_in_place_of_a_token(admin):
    url = admin.endpoint_for("metric")
    basic = admin.session.session.get(f"{url}/v1/metric", auth=("admin", ""))
    assert basic.status_code == 401


def test_a_change_to_the_paste_file_in_the_package_applies(admin):
    url = admin.endpoint_for("metric")
    assert admin.session.session.get(f"{url}/healthcheck", headers={"Accept": "application/json"}).json()[
        "detailed"
    ]


def test_statsd_takes_a_gauge(cloud, gnocchi):
    resource = f"resource/generic/{uuid.uuid5(uuid.NAMESPACE_DNS, 'control')}"

    def arrived():
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.sendto(b"load:7|g", ("gnocchi-statsd.openstack.svc.cluster.local", 8125))
        return gnocchi(f"/v1/{resource}")["metrics"].get("load|g")

    assert values(cloud, gnocchi, f"metric/{cloud.cluster.wait_until(arrived, 'the gauge')}") == {7}


def test_an_upload_becomes_a_measure_and_raises_alarms(cloud, admin, gnocchi, aodh, hook):
    url, calls = hook
    rule = {"event_type": "image.upload"}
    aodh("/v2/alarms", {"name": "upload", "type": "event", "event_rule": rule, "alarm_actions": [url]})

    image, headers = new_image(admin), {"Content-Type": "application/octet-stream"}
    admin.image.put(f"/images/{image}/file", data=b"x" * 1234, headers=headers).raise_for_status()

    assert values(cloud, gnocchi, f"resource/image/{image}/metric/image.size") == {1234}
    rule = {
        "resource_type": "image",
        "resource_id": image,
        "metric": "image.size",
        "aggregation_method": "mean",
        "granularity": 300,
        "comparison_operator": "gt",
        "threshold": 1000,
    }
    kind = "gnocchi_resources_threshold"
    aodh("/v2/alarms", {"name": "large", "type": kind, f"{kind}_rule": rule, "alarm_actions": [url]})
    cloud.cluster.wait_until(
        lambda: {each["alarm_name"] for each in calls} == {"upload", "large"}, "both alarms"
    )


def test_the_central_agent_polls(cloud, admin, gnocchi):
    image = new_image(admin)
    # No notification tells of this.
    cloud.sql(f"UPDATE glance.images SET size = 99 WHERE id = '{image}'")
    cloud.site["charts"]["ceilometer"] = {
        "event_alarms": True,
        "polling": {"storage": {"meters": ["image.size"], "interval": 5}},
    }
    cloud.apply()
    assert values(cloud, gnocchi, f"resource/image/{image}/metric/image.size") == {99}


def test_the_cleaner_takes_only_resources_that_ended_long_ago(cloud, gnocchi):
    ends = {"old": "2020-02-01", "recent": "-29 days", "running": None}
    for name, end in ends.items():
        gnocchi(
            "/v1/resource/generic",
            {"id": name, "started_at": "2020-01-01", **({"ended_at": end} if end else {})},
        )
    cloud.run_cron_job("gnocchi-resources-cleaner")
    left = {each["original_resource_id"] for each in gnocchi("/v1/resource/generic")}
    assert left & ends.keys() == {"recent", "running"}


def test_the_cleaner_takes_only_old_history(cloud, aodh):
    alarms = [
        aodh("/v2/alarms", {"name": name, "type": "event", "event_rule": {"event_type": name}})["alarm_id"]
        for name in "ab"
    ]
    cloud.sql(
        f"UPDATE aodh.alarm_history SET timestamp = NOW() - INTERVAL 31 DAY WHERE alarm_id = '{alarms[0]}'"
    )
    cloud.run_cron_job("aodh-alarms-cleaner")
    assert [len(aodh(f"/v2/alarms/{each}/history")) for each in alarms] == [0, 1]


def test_measures_can_be_in_ceph(cloud, gnocchi, outer, tmp_path):
    ceph = outer.enter_context(CephCluster(tmp_path, cloud.cluster.network.gateway, osds=1))
    ceph.tell("config", "set", "global", "osd_pool_default_size", "1")
    ceph.add_pool("gnocchi.metrics")
    keyring = ceph.keyring("client.gnocchi", mon="profile rbd", osd="profile rbd pool=gnocchi.metrics")
    cloud.put_secret("ceph-client-gnocchi", key=keyring.split()[-1])
    cloud.site["cloud"]["ceph"] = {"mon_hosts": [ceph.address]}
    cloud.site["charts"]["gnocchi"] = {"conf": CHARTS["gnocchi"]["conf"], "statsd": {"enabled": False}}
    cloud.apply()

    metric = write_and_read(cloud, gnocchi).removeprefix("metric/")

    assert metric in ceph.run("rados", "--pool=gnocchi.metrics", "ls")
