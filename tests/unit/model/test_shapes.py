"""Whatever the shape of a manifest, it is refused with its place, or every command can read it."""

import copy
import random

import pytest

from constructs_lib.checks import findings
from constructs_lib.model.objects import Model
from constructs_lib.model.outside import prerequisites
from constructs_lib.model.placement import Nodes
from constructs_lib.model.shapes import readable
from constructs_lib.spec.errors import SpecError
from constructs_lib.testing import node
from synth import graph
from synth.diff import FORMATS, compare
from tests.unit.samples import (
    account,
    apart,
    config_map,
    mounting,
    obj,
    on_hosts,
    rule,
    secret,
    service,
    waiting,
    workload,
)

ETC = config_map("etc", {"nova.conf": "[DEFAULT]\ndebug = 1", "late.json": "{}", "a.yaml": "a: 1"})
MAIN = {
    "env": [
        {"name": "SETTINGS", "value": "{}"},
        {"name": "X", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}},
    ],
    "envFrom": [{"configMapRef": {"name": "etc"}}],
    "ports": [{"containerPort": 1, "name": "http"}],
    "resources": {"limits": {"cpu": 1}},
    "securityContext": {"capabilities": {"add": ["CHOWN"]}},
}
POD = {
    **mounting(ETC, container=MAIN, subPath="nova.conf"),
    **waiting("a", service="a", jobs_json=[{"labels": {"app": "j"}}]),
    "affinity": on_hosts("n") | apart("a", "zone"),
    "tolerations": [{"key": "t"}],
    "hostNetwork": True,
}
CLAIM = obj("PersistentVolumeClaim", "c", spec={"resources": {"requests": {"storage": "1Gi"}}})
OBJECTS = [
    ETC,
    CLAIM,
    secret("s", {"k": "v"}),
    service("a", ports=[{"targetPort": "http"}]),
    *account("a", rule("get", "pods", nonResourceURLs=["/x"])),
    workload("a", "StatefulSet", spec={"replicas": 2, "volumeClaimTemplates": [CLAIM]}, **POD),
    workload(
        "osd", "DaemonSet", labels={"component": "osd"}, spec={"updateStrategy": {"type": "OnDelete"}}, **POD
    ),
    workload("j", "CronJob"),
    obj("Pod", "p", spec={"containers": [{"name": "c"}]}),
    obj(
        "HorizontalPodAutoscaler",
        "h",
        "autoscaling/v2",
        spec={"scaleTargetRef": {"kind": "StatefulSet", "name": "a"}},
    ),
    obj("CephCluster", "r", "ceph.rook.io/v1", spec={"cephVersion": {"image": "ceph:v20"}}),
    node("n", taints=["t:NoSchedule"], allocatable={"cpu": "2"}),
]
ODD = [
    None,
    0,
    True,
    "",
    "x",
    "Job",
    "Pod",
    "ReplicationController",
    "Secret",
    [],
    [None],
    ["x"],
    [{}],
    {},
    {"x": [1]},
]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("seed", range(3))
def test_no_shape_gives_a_traceback(seed):
    rng, read = random.Random(seed), 0
    sound = Model(readable(OBJECTS))
    for _ in range(400):
        objects = [copy.deepcopy(each) for each in OBJECTS]
        parent, key = rng.choice(list(places(objects)))
        parent[key] = copy.deepcopy(rng.choice(ODD))
        try:
            manifests = readable(objects, "file")
        except SpecError as error:
            assert all(each.place.startswith("file: ") for each in error.problems)
            continue
        model = Model(manifests, Nodes(each for each in manifests if each["kind"] == "Node"))
        findings(model), prerequisites(model), graph.build(model, None)
        list(FORMATS["markdown"](compare(sound, model) + compare(model, sound)))
        read += 1
    assert 50 < read < 350
