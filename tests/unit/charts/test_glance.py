import io
from unittest import mock

import pytest
import requests

from constructs_lib import SpecError
from constructs_lib.charts.glance.scripts import images
from constructs_lib.k8s.scripts.program import Stop
from constructs_lib.testing import Manifests

KEYS = {"access_key": {"secret": "s3", "key": "access"}, "secret_key": {"secret": "s3", "key": "secret"}}
S3 = {"type": "s3", "url": "https://s3.example.org", **KEYS}
RBD, FILE = {"type": "rbd"}, {"type": "file"}


def glance(**spec):
    return Manifests.of({"charts": {"glance": spec}})


def test_the_default_needs_no_ceph_and_no_queue():
    assert not [each for each in glance().prerequisites() if "ceph" in str(each) or "rabbit" in str(each)]


@pytest.mark.parametrize(
    ("stores", "replicas", "strategy", "modes"),
    [
        ({}, 1, "Recreate", [["ReadWriteOnce"]]),
        ({"x": FILE | {"storage": {"claim": "mine"}}}, 1, "Recreate", []),
        ({"x": FILE | {"shared": True}}, 2, "RollingUpdate", [["ReadWriteMany"]]),
        ({"x": RBD}, 2, "RollingUpdate", []),
    ],
)
def test_replicas_never_serve_from_different_disks(stores, replicas, strategy, modes):
    manifests = glance(stores=stores)
    spec = manifests.object("Deployment", "glance-api")["spec"]
    assert (spec["replicas"], spec["strategy"]["type"]) == (replicas, strategy)
    assert [
        each["spec"]["accessModes"] for each in manifests if each["kind"] == "PersistentVolumeClaim"
    ] == modes


@pytest.mark.parametrize(("stores", "shown"), [({"a": RBD}, "true"), ({"a": RBD, "b": S3}, "false")])
def test_locations_are_shown_only_where_they_hold_no_key(stores, shown):
    conf = glance(stores=stores, default_store="a").workload("glance-api").conf
    assert conf["DEFAULT"]["show_image_direct_url"] == shown


def test_a_new_seed_image_restarts_nothing():
    seeded = glance(images={"x": {"url": "https://example.org/x"}})
    assert "glance-bootstrap" in seeded
    assert "glance-bootstrap" not in glance()
    assert seeded.workload("glance-api").template == glance().workload("glance-api").template


@pytest.mark.parametrize(("status", "message"), [(200, "has the SHA-256 3a6eb079"), (404, "404")])
def test_a_bad_download_creates_no_image(status, message):
    response = requests.Response()
    response.status_code, response.raw = status, io.BytesIO(b"data")
    api = mock.Mock(**{"call.return_value": {"images": []}})
    with mock.patch("requests.get", return_value=response), pytest.raises(Stop, match=message):
        images.ensure(api, "x", {"url": "https://example.org/x", "sha256": "0" * 64, "fields": {}})
    assert {call.args[0] for call in api.call.call_args_list} == {"GET"}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"api": {"replicas": 2}}, "api.replicas: two pods cannot share the file store"),
        ({"api": {"autoscale": {"max": 3}}}, "api.autoscale: two pods cannot share"),
        ({"stores": {"a": RBD, "b": S3}}, "`default_store` is missing: one of a, b"),
        ({"stores": {"ceph": RBD}, "default_store": "cehp"}, "default_store: .* did you mean `ceph`"),
        ({"stores": {"a": FILE, "b": FILE}, "default_store": "a"}, "stores.b: only one store"),
        ({"stores": {"database": RBD}}, "stores.database: glance's config has a section"),
        ({"stores": {"os_glance_x": RBD}}, "stores.os_glance_x: glance keeps names"),
        ({"stores": {"a": S3 | {"secret_key": "hunter2"}}}, "stores.a.secret_key: a password cannot"),
        ({"stores": {"a": S3}, "conf": {"DEFAULT": {"show_image_direct_url": True}}}, "would show the S3"),
    ],
)
def test_mistakes_are_refused(spec, message):
    with pytest.raises(SpecError, match=message) as error:
        glance(**spec)
    assert "hunter2" not in str(error.value)
