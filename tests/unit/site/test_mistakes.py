"""Sites that look right, but would leak a password, be rejected by Kubernetes, or not do what they say."""

import json

import pytest

from constructs_lib import SpecError
from constructs_lib.site import stages
from constructs_lib.site.file import load_site
from constructs_lib.testing import Manifests
from synth.main import run

KEY = "-----BEGIN PRIVATE KEY-----hunter2"


@pytest.fixture
def synth(tmp_path):
    def manifests(text):
        (tmp_path / "site.yaml").write_text(text if "charts:" in text else f"{text}\ncharts: {{nova: {{}}}}")
        built = [each for chart in stages.build(load_site(tmp_path / "site.yaml")).values() for each in chart]
        stages.check(built)
        return Manifests.of(built)

    return manifests


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cloud: {queue: {hosts: [a], management_url: 'http://a:hunter2@b'}}", "may hold a password"),
        ("charts: {nova: {database: 'mysql://a:hunter2@b/c'}}", "may hold a password"),
        ("charts: {nova: {conf: {password: hunter2}}}", "name a Secret"),
        ("charts: {nova: {conf: {a: {password: *hunter2}}}}", "quote text"),
        ("charts: {nova: {conf: {a: {password: !hunter2 }}}}", "quote text"),
        ("charts: {nova: {conf: {a: {b: {password: hunter2}}}}}", "name a Secret"),
        ("charts: {nova: {paste: {a: {admin_password: hunter2}}}}", "name a Secret"),
        (f"charts: {{nova: {{files: {{a: {KEY}}}}}}}", "name a Secret"),
        ("charts: {rabbitmq: {conf: {ssl_options.password: hunter2}}}", "name a Secret"),
        ("mixins: [{type: env, variables: {OS_PASSWORD: hunter2}}]", "name a Secret"),
        ("objects: [{apiVersion: v1, kind: List, metadata: {name: a}, items: []}]", "entry of its own"),
        ("charts: {nova: {database: {user: root}}}", "database.user: .*admin"),
        ("charts: {nova: {queue: {user: admin}}}", "queue.user: .*admin"),
        ("charts: {nova: {keystone: {user: admin, domain: default}}}", "keystone.user: .*admin"),
        ("charts: {nova: {database: {user: a}}, cinder: {database: {user: a}}}", "takes the user `a`"),
        (
            "charts: {nova: {}, placement: {database: {names: {placement: nova}}}}",
            "takes the database `nova`",
        ),
        ("charts: {nova: {api: &a {service: {node_port: 30001}}, metadata: *a}}", "node port 30001"),
        ("charts: {nova: {files: {nova.conf: a}}}", "would replace"),
        ("charts: {nova: {files: {a: x, a/b: x}}}", "also the folder"),
        ("charts: {nova: {conf: {nova: {libvirt: {virt_type: qemu}}}}}", "leave out OpenStack-Helm's level"),
        ("charts: {nova: {conf: {DEFAULT: {instances_path: {rwa: a}}}}}", "takes no mapping"),
        ("charts: {horizon: {settings: {DEBUG: no}}}", "true or false"),
        ("charts: {nova: {cell_setup: {schedule: 61 * * * *}}}", "`61` is not a cron field"),
        ("charts: {nova: {api: {resources: {limits: {memory: 512m}}}}}", "add a unit"),
        ("charts: {mariadb: {storage: {size: 10}}}", "add a unit"),
        (
            "charts: {nova: {compute: {overrides: [{name: a, labels: {openstack-compute-node: b}}]}}}",
            "only where",
        ),
        ("cloud: {domain: a.org, edge: {hosts: {horizn: b.org}}}", "did you mean `horizon`"),
        ("cloud: {domain: a.org, edge: {hosts: {nova: b.org, heat: b.org}}}", "already the name"),
        ("mixins: [{type: rbac, resources: [configmap], verbs: [get]}]", "did you mean `configmaps`"),
        ("mixins: [{type: rbac, resources: [pods], api_groups: [v1], verbs: [get]}]", "no version"),
    ],
)
def test_refused_without_showing_a_password(synth, text, message):
    with pytest.raises(SpecError, match=message) as error:
        synth(text)
    assert "hunter2" not in str(error.value).partition("site.yaml")[2]


def test_what_kubernetes_and_nova_want_is_filled_in(synth):
    manifests = synth(
        "charts: {nova: {conf: {pci: {alias: {vendor_id: 8086}}},\n"
        "  cell_setup: {schedule: 0 0 * JAN mon-fri},\n"
        "  api: {rollout: {min_ready_seconds: 700}, resources: {requests: {example.org/card: 1}}}}}"
    )
    api = manifests.workload("nova-api-osapi")
    assert api.manifest["spec"]["progressDeadlineSeconds"] > 700
    assert api.containers[0]["resources"]["limits"] == {"example.org/card": "1"}
    assert 'alias = {"vendor_id": "8086"}' in api.files["/opt/config/nova.conf"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"nova": {}}, {"nova": {"database": {"names": {"nova_cell1": "other"}}}}),
        *(
            [{"cinder": {"backends": {"a": backend | {field: value}}}} for value in values]
            for backend, field, values in (
                ({"type": "nfs", "server": "filer"}, "path", ("/x", "/y")),
                ({"type": "lvm"}, "node", ("s", "t")),
            )
        ),
    ],
)
def test_diff_stops_a_pipeline_when_data_is_left_behind(tmp_path, old, new):
    for name, charts in (("old", old), ("new", new)):
        (tmp_path / name).write_text(json.dumps({"charts": charts}))
    assert run(["diff", str(tmp_path / "old"), str(tmp_path / "new")]) == 3


def test_horizons_switches_and_numbers_are_not_text(synth):
    site = "charts: {horizon: {settings: {DEBUG: False, SESSION_TIMEOUT: 60, MODE: 'off', KEY: {secret: a}}}}"
    lines = synth(site).workload("horizon").files["/opt/config/local_settings"].splitlines()
    assert lines[-3:] == ["DEBUG = False", "SESSION_TIMEOUT = 60", "MODE = 'off'"]
