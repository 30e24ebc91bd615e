"""Public endpoints, certificates and NetworkPolicies, over all charts."""

import json
import subprocess
from pathlib import Path

import pytest

from constructs_lib import SpecError
from constructs_lib.k8s.labels import selects
from constructs_lib.testing import Manifests
from tests.sites import all_charts, full_site, objects

SCHEMAS = Path(__file__).parents[3] / ".tools/schemas"
VALIDATE = """
import { readFileSync } from "node:fs";
for (const each of JSON.parse(readFileSync(0))) {
  const library = each.kind == "Certificate" ? "cert-manager" : "gateway-api";
  const kinds = await import(`@kubernetes-models/${library}/${each.apiVersion}`);
  new kinds[each.kind](each).validate();
}
"""


def cloud_with(**settings):
    site = all_charts()
    del site["charts"]["gateway"], site["cloud"]["edge"]
    site["cloud"] |= settings
    return site


def by_ingress():
    return cloud_with(edge={"tls": {"issuer": "acme"}, "hosts": {"nova": "compute.example.com"}})


def published(manifests):
    return [each for each in manifests if each["kind"] in ("HTTPRoute", "Gateway", "Certificate")]


def schema_errors(manifests):
    command = ["node", "--input-type=module", "--eval", VALIDATE]
    return subprocess.run(
        command, input=json.dumps(manifests), cwd=SCHEMAS, capture_output=True, text=True
    ).stderr


def test_resources_fit_their_published_schemas():
    manifests = published(objects(all_charts()) + objects(by_ingress()) + objects(full_site("gateway")))
    assert {each["kind"] for each in manifests} == {"HTTPRoute", "Gateway", "Certificate"}
    assert schema_errors(manifests) == ""
    del manifests[-1]["spec"]["gatewayClassName"]
    assert "gatewayClassName" in schema_errors(manifests)


def test_the_catalog_and_the_consoles_name_hosts_that_are_routed_with_a_certificate():
    manifests = Manifests.of(by_ingress())
    certified = {
        each["spec"]["secretName"]: each["spec"]["dnsNames"] for each in manifests.objects("Certificate")
    }
    routed = {}
    for each in manifests.objects("Ingress"):
        (rule,), (tls,) = each["spec"]["rules"], each["spec"]["tls"]
        assert certified[tls["secretName"]] == tls["hosts"] == [rule["host"]]
        backend = rule["http"]["paths"][0]["backend"]["service"]
        assert (
            backend["port"]["number"]
            == manifests.object("Service", backend["name"])["spec"]["ports"][0]["port"]
        )
        routed[rule["host"]] = backend["name"]
    assert routed["compute.example.com"] == "nova-api"
    assert routed["horizon.cloud.example.org"] == "horizon-int"
    assert "nova-metadata" not in routed.values()
    entries = [
        entry["urls"]
        for each in manifests.workloads(kind="Job")
        for entry in each.settings.get("services", ())
    ]
    assert len(entries) > 10
    for urls in entries:
        scheme, _, host, *_ = urls["public"].split("/")
        assert scheme == "https:"
        assert urls["internal"].startswith(f"http://{routed[host]}.openstack.svc")
    vnc = manifests.workload("nova-compute-default").conf["vnc"]
    assert vnc["novncproxy_base_url"].startswith("https://novncproxy.cloud.example.org/")


def test_nothing_is_published_without_a_domain():
    assert not [each for each in objects(cloud_with(domain=None)) if each["kind"] in ("Ingress", "HTTPRoute")]


@pytest.mark.parametrize(
    ("cloud", "message"),
    [
        ({"edge": {"ingress_class": "x"}}, "without a `domain`"),
        (
            {"domain": "a.example", "edge": {"gateway": {}, "tls": {"secret": "x"}}},
            "holds its own certificate",
        ),
        ({"domain": "a.example", "edge": {"tls": {}}}, "exactly one"),
        ({"database": {"host": "db", "tls": {"issuer": "x"}}}, "own server"),
    ],
)
def test_contradictions(cloud, message):
    with pytest.raises(SpecError, match=message):
        objects({"cloud": cloud, "charts": {"nova": {}}})


def test_network_policies_admit_the_pods_that_use_a_service():
    manifests = Manifests.of(cloud_with(network_policies={"node_networks": ["192.0.2.0/24"]}))
    policies = [each["spec"] for each in manifests.objects("NetworkPolicy")]

    def reaches(client, server, port):
        (policy,) = [
            each for each in policies if selects(each["podSelector"], manifests.workload(server).labels)
        ]
        return any(
            port in [each["port"] for each in rule.get("ports", [{"port": port}])]
            and any(
                selects(peer["podSelector"], manifests.workload(client).labels)
                for peer in rule.get("from", [{"podSelector": {}}])
                if "podSelector" in peer
            )
            for rule in policy.get("ingress", ())
        )

    assert reaches("nova-conductor", "mariadb-standalone", 3306)
    assert reaches("nova-rabbit-init", "rabbitmq-standalone", 15672)
    assert reaches("horizon", "memcached-memcached", 11211)
    assert reaches("horizon", "keystone-api", 5000)
    assert not reaches("placement-api", "rabbitmq-standalone", 5672)
    assert not reaches("nova-ks-user", "mariadb-standalone", 3306)
    assert not reaches("horizon", "keystone-api", 22)
    assert not reaches("horizon", "nova-conductor", 80)
    for each in manifests.workloads():
        for wait in each.waits:
            if wait.kind == "Service" and not each.pod.get("hostNetwork"):
                port = manifests.object("Service", wait.name)["spec"]["ports"][0]
                for server in manifests.behind(wait.name):
                    assert server.pod.get("hostNetwork") or reaches(
                        each.name, server.name, port.get("targetPort", port["port"])
                    )
    assert {"ipBlock": {"cidr": "192.0.2.0/24"}} in manifests.object("NetworkPolicy", "rabbitmq-standalone")[
        "spec"
    ]["ingress"][0]["from"]


def test_a_public_name_without_its_domain_is_refused():
    cloud = {"domain": "example.org", "edge": {"hosts": {"horizon": "dashboard"}}}
    with pytest.raises(SpecError, match=r"hosts\.horizon: must be the whole name"):
        Manifests.of({"cloud": cloud, "charts": {"horizon": {}}})
