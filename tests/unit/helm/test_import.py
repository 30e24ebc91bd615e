"""What `oscdk import` carries, read back from the synthesized pods."""

import json
import runpy

import pytest
import yaml

from constructs_lib.helm.table import CHARTS
from constructs_lib.helm.values import DEFAULTS
from constructs_lib.testing import Manifests
from tests.sites import default_site

PASSWORDS = """
endpoints:
  oslo_db: &db
    auth: {admin: {password: root-S3CRET}, nova: {username: compute, password: "db-S3CRET p@ss:%$"}}
    hosts: {default: 192.0.2.5}
    path: /api_db
  oslo_db_cell0: {<<: *db, path: /zero}
  oslo_db_cell1: {<<: *db, path: /one}
  oslo_messaging:
    auth: {admin: {password: boss-S3CRET}, nova: {password: 0123}}
    host_fqdn_override: {default: mq.example.org}
    path: /compute
  identity:
    auth:
      admin: {password: admin-S3CRET, region_name: east}
      nova: {password: ks-S3CRET}
      cinder: {password: x-S3CRET}
conf:
  nova:
    neutron: {metadata_proxy_shared_secret: meta-S3CRET}
    vendor: {api_token: vendor-S3CRET, login_key: key-S3CRET}
    profiler: {connection_string: "redis://u:url-S3CRET@h"}
annotations: {pod: {default: {hook: "https://u:hook-S3CRET@h"}}}
network: {ssh: {enabled: true, private_key: ssh-S3CRET, public_key: ssh-ed25519 AAAA}}
extraObjects: [{kind: Secret, stringData: {a: extra-S3CRET}}]
pod: {replicas: {osapi: misplaced-S3CRET}}
"""


def test_passwords_are_kept_in_a_private_file_and_nowhere_else(imported, tmp_path):
    result = imported(nova=PASSWORDS)
    assert "S3CRET" not in result.out + result.err
    assert (tmp_path / "secrets.yaml").stat().st_mode & 0o777 == 0o600
    cloud, nova = result.site["cloud"], result.site["charts"]["nova"]
    kept = {
        "root-S3CRET": cloud["database"]["admin_password"],
        "boss-S3CRET": cloud["queue"]["admin_password"],
        "admin-S3CRET": cloud["keystone"]["admin_password"],
        "meta-S3CRET": cloud["metadata_secret"],
        "db-S3CRET p@ss:%$": nova["database"]["password"],
        "0123": nova["queue"]["password"],
        "ks-S3CRET": nova["keystone"]["password"],
        "key-S3CRET": nova["conf"]["vendor"]["login_key"],
        "ssh-S3CRET": {"secret": nova["compute"]["ssh"]["secret"], "key": "private-key"},
    }
    assert [result.secret(each) for each in kept.values()] == list(kept)
    conf = result.conf("nova-conductor")
    assert conf["api_database"]["connection"].startswith("mysql+pymysql://compute@192.0.2.5:3306/api_db?")
    assert "/one?" in conf["database"]["connection"]
    assert nova["database"]["names"]["nova_cell0"] == "zero"
    assert conf["DEFAULT"]["transport_url"].endswith("@mq.example.org:5672/compute")
    assert conf["placement"]["region_name"] == "east"


def test_passwords_of_other_shapes_stay_out_of_the_site(imported):
    result = imported(
        horizon="""conf: {horizon: {local_settings: {config: {raw:
          {EMAIL_HOST_PASSWORD: 987654, SECRET_KEY_FALLBACKS: [S3CRET], TOKEN_TIMEOUT_MARGIN: 100}}}}}""",
        cinder="conf: {backends: {rbd1: {acme_pass: /S3CRET, nas_mount_options: -o pass=S3CRET}}}",
        ceph_rgw="conf: {rgw: {config: {rgw_crypt_s3_kms_encryption_keys: a=S3CRET}}}",
        nova=POD.replace("configMap: {name: ca,", "flexVolume: {options: {secret: S3CRET},"),
        placement="annotations: {pod: {default: {example.org/api-token: S3CRET}}}",
    )
    assert "S3CRET" not in result.out + result.err
    settings = result.site["charts"]["horizon"]["settings"]
    assert (result.secret(settings["EMAIL_HOST_PASSWORD"]), settings["TOKEN_TIMEOUT_MARGIN"]) == (
        "987654",
        100,
    )


@pytest.mark.parametrize("password", ["!S3CRET", "*S3CRET", "[S3CRET", "@S3CRET"])
def test_a_syntax_error_names_its_line_and_not_the_password(imported, password):
    result = imported(nova=f"a: 1\npassword: {password}")
    assert (result.status, result.out) == (2, "")
    assert "nova-0.yaml:" in result.err
    assert "S3CRET" not in result.err


def test_a_file_of_someone_elses_is_not_replaced_by_the_secrets(imported, tmp_path):
    (tmp_path / "secrets.yaml").write_text("mine")
    assert imported(placement="").status == 2
    assert (tmp_path / "secrets.yaml").read_text() == "mine"


def test_the_defaults_keep_their_meaning_and_generate_nothing(imported):
    names = "keystone glance placement nova neutron cinder heat barbican horizon ironic aodh ceilometer"
    charts = dict.fromkeys([*names.split(), "libvirt", "mariadb", "rabbitmq"], "")
    result = imported("--strict", **charts, ovn="labels: {ovn_controller: {node_selector_key: ovn}}")
    assert result.site["cloud"]["release"] == "2026.1"
    assert not {"mariadb", "rabbitmq"} & result.site["charts"].keys()
    made = [
        each.name for each in result.manifests.workloads() if each.name.endswith(("credentials", "key-setup"))
    ]
    assert made == ["keystone-key-setup"]
    assert [each["metadata"]["name"] for each in result.manifests.objects("StatefulSet")] == [
        "ironic-conductor"
    ]
    assert [each for each in result.manifests.findings() if each.severity == "error"] == []
    for name in ("nova-conductor", "keystone-api", "cinder-volume"):
        conf = result.conf(name)
        assert conf["oslo_messaging_rabbit"]["amqp_durable_queues"] == "true"
        assert "rabbit_quorum_queue" not in conf["oslo_messaging_rabbit"]
        assert conf["DEFAULT"]["transport_url"].endswith("/" + name.partition("-")[0])
    compute = result.conf("nova-compute-default")
    assert compute["DEFAULT"]["cpu_allocation_ratio"] == "3.0"
    assert compute["DEFAULT"]["host"] == result.conf("neutron-l3-agent-default")["DEFAULT"]["host"]
    assert result.site["cloud"]["host_names"] == "fqdn"
    assert "Hybrid" in result.conf("neutron-ovs-agent-default")["securitygroup"]["firewall_driver"]
    assert result.conf("cinder-volume")["DEFAULT"]["host"] == "cinder-volume-worker"
    assert "swift" in result.conf("cinder-backup")["DEFAULT"]["backup_driver"]
    assert result.secret(result.site["charts"]["heat"]["encryption_key"]).startswith("notgood")
    assert "compute_driver" not in result.site["charts"]["nova"]["conf"]["DEFAULT"]
    # Without public names, these would overwrite the catalog's URLs.
    assert "nova-ks-endpoints" not in result.manifests
    assert "keystone-bootstrap" not in result.manifests


def test_files_merge_as_in_helm_and_options_arrive_as_typed(imported):
    first = """
conf:
  nova:
    DEFAULT: {cpu_allocation_ratio: 2, cpu_allocation_ratio: 8.0, instances_path: $state_path/vms}
    glance: {num_retries: 9}
    filter_scheduler: {enabled_filters: [A, B]}
    pci: {alias: {type: multistring, values: ['{"name": "a"}', '{"name": "b"}']}}
  policy: {"os_compute_api:servers:create": "role:x"}
  logging: {logger_nova: {level: DEBUG}}
"""
    second = "conf: {nova: {glance: {num_retries: ~}, scheduler: {max_attempts: {}}, pci: {}, filter_scheduler: {enabled_filters: [C]}}}"  # noqa: E501
    result = imported("--strict", nova=[first, second.encode("utf-16")])
    api = result.manifests.workload("nova-api-osapi")
    assert api.conf["DEFAULT"]["cpu_allocation_ratio"] == "8.0"
    assert "instances_path = $state_path/vms" in api.files["/opt/config/nova.conf"]
    assert api.conf["pci"]["alias"] == ['{"name": "a"}', '{"name": "b"}']
    assert api.conf["filter_scheduler"]["enabled_filters"] == "C"
    assert "num_retries" not in api.conf["glance"]
    assert "max_attempts" not in api.conf.get("scheduler", {})
    assert "role:x" in api.files["/opt/config/policy.yaml"]
    assert result.site["charts"]["nova"]["logging"]["level"] == "DEBUG"


def test_helms_word_for_no_values_is_understood(imported):
    assert imported(memcached="USER-SUPPLIED VALUES:\nnull\n").out == imported(memcached="").out != ""


def test_what_is_left_out_is_named_with_its_line(imported):
    values = """\
conf:
  nova:
    DEFAULT: {use_neutron: true, cpu_allocation_ratio: many}
pod: {replicas: {consoleauth: 2, conductor: -1}}
dependencies: {static: {api: {jobs: [x]}}}
"""
    result = imported(nova=values)
    assert [line.partition("nova-0.yaml:")[2].split(": ")[:2] for line in result.lost] == [
        ["3", "nova.conf.nova.DEFAULT.use_neutron"],
        ["3", "nova.conf.nova.DEFAULT.cpu_allocation_ratio"],
        ["4", "nova.pod.replicas.consoleauth"],
        ["4", "nova.pod.replicas.conductor"],
    ]
    assert "nova.dependencies.static.api.jobs[0]: each chart knows" in result.err
    strict = imported("--strict", nova=values)
    assert (strict.status, strict.out) == (1, "")


def test_upstreams_own_defaults_take_one_line_of_the_report(imported):
    values = json.loads((DEFAULTS / "heat.json").read_text())
    whole = {key: values[key] for key in ("images", "manifests", "secrets", "labels")}
    whole["images"]["tags"]["test"] = "mine"
    lines = [line for line in imported(heat=json.dumps(whole)).err.splitlines() if "not needed" in line]
    assert sorted(line.split(": ")[2] for line in lines) == ["heat", "heat.images.tags.test"]


POD = """
images: {tags: {nova_scheduler: "r.example/nova:patched"}}
labels: {scheduler: {node_selector_key: role, node_selector_value: 1}}
manifests: {deployment_novncproxy: false}
network: {osapi: {node_port: {enabled: true}}}
pod:
  replicas: {scheduler: 3}
  resources: {enabled: true, scheduler: {limits: {memory: 2Gi}}}
  probes: {scheduler: {default: {liveness: {params: {periodSeconds: 77}}}}}
  lifecycle: {upgrades: {deployments: {rolling_update: {max_surge: 50%}}}}
  affinity: {anti: {type: {scheduler: requiredDuringSchedulingIgnoredDuringExecution}}}
  tolerations: {nova: {enabled: true, tolerations: [{key: dedicated, operator: Exists}]}}
  mounts:
    nova_scheduler:
      nova_scheduler:
        volumeMounts: [{name: ca, mountPath: /etc/ca, readOnly: true}]
        volumes: [{name: ca, configMap: {name: ca, defaultMode: 0444}}]
annotations: {pod: {nova_scheduler: {team: "1"}}}
"""
TOLERANT = "pod: {tolerations: {cinder: {enabled: true, tolerations: [{key: dedicated, operator: Exists}]}}}"


def test_pods_keep_their_settings_and_what_repeats_is_one_mixin(imported):
    result = imported("--strict", "--release-name", "nova=compute", nova=POD, cinder=TOLERANT)
    spec = result.manifests.object("Deployment", "nova-scheduler")["spec"]
    pod = spec["template"]["spec"]
    main = pod["containers"][0]
    assert (spec["replicas"], main["image"], pod["nodeSelector"]) == (
        3,
        "r.example/nova:patched",
        {"role": "1"},
    )
    assert spec["selector"]["matchLabels"]["release_group"] == "compute"
    assert spec["strategy"]["rollingUpdate"]["maxSurge"] == "50%"
    assert main["resources"]["limits"] == {"memory": "2Gi", "cpu": "2000m"}
    assert main["livenessProbe"]["periodSeconds"] == 77
    assert "requiredDuringSchedulingIgnoredDuringExecution" in pod["affinity"]["podAntiAffinity"]
    assert {"name": "ca", "defaultMode": 0o444} in [each.get("configMap") for each in pod["volumes"]]
    assert spec["template"]["metadata"]["annotations"]["team"] == "1"
    assert result.manifests.object("Service", "nova-api")["spec"]["ports"][0]["nodePort"] == 30774
    assert "nova-novncproxy" not in result.manifests
    assert [each for each in result.site["mixins"] if each["type"] == "toleration"] == [
        {"type": "toleration", "key": "dedicated", "operator": "Exists"}
    ]


def test_the_app_gives_the_same_objects_as_the_site(imported, tmp_path):
    site = imported(nova=[POD, PASSWORDS], cinder=TOLERANT).manifests
    (tmp_path / "app.py").write_text(imported("--python", nova=[POD, PASSWORDS], cinder=TOLERANT).out)
    app = Manifests.of(runpy.run_path(str(tmp_path / "app.py"))["app"])
    assert sorted(app, key=identity) == sorted(site, key=identity)


def identity(manifest):
    return manifest["kind"], manifest["metadata"]["name"]


def test_overrides_reach_their_nodes(imported):
    values = """
conf:
  auto_bridge_add: {br-ex: eth1}
  plugins: {ml2_conf: {ml2: {tenant_network_types: vlan}}}
  overrides:
    neutron_ovs-agent:
      hosts:
        - name: a.example.org
          conf: &big {auto_bridge_add: {br-ex: eth2}, neutron: {DEFAULT: {debug: true}}}
        - {name: b.example.org, conf: *big}
      labels:
        - label: {key: nic, values: [fast]}
          conf: {plugins: {openvswitch_agent: {ovs: {bridge_mappings: "fast:br-fast"}}}}
"""
    result = imported("--strict", neutron=values)
    agent = result.site["charts"]["neutron"]["ovs_agent"]
    hosts, labels = agent["overrides"]
    assert agent["bridges"]["external"]["interface"] == "eth1"
    assert hosts["hosts"] == ["a.example.org", "b.example.org"]
    assert (hosts["bridges"]["external"]["interface"], hosts["conf"]) == (
        "eth2",
        {"DEFAULT": {"debug": True}},
    )
    assert labels["labels"] == {"nic": "fast"}
    assert result.conf("neutron-ovs-agent-nic-fast")["ovs"]["bridge_mappings"] == "fast:br-fast"
    # Under its old name, the chart's own value would win.
    assert result.conf("neutron-server")["ml2"]["project_network_types"] == "vlan"


def test_an_option_that_an_override_repeats_still_reaches_the_other_nodes(imported):
    values = """
conf:
  nova: &nova {DEFAULT: {reserved_host_cpus: 7}}
  overrides: {nova_compute: {hosts: [{name: a, conf: {nova: *nova}}]}}
"""
    assert imported(nova=values).conf("nova-compute-default")["DEFAULT"]["reserved_host_cpus"] == "7"


def test_labels_in_a_mapping_have_helms_order(imported):
    own = "{values: {conf: {qemu: {max_files: 1}}}}"
    result = imported(libvirt=f"overrides: {{libvirt_libvirt: {{labels: {{'b::1': {own}, 'a::1': {own}}}}}}}")
    assert [each["name"] for each in result.site["charts"]["libvirt"]["libvirt"]["overrides"]] == [
        "a-1",
        "b-1",
    ]


def test_storage_keeps_its_names(imported):
    cinder = """
conf:
  cinder: {DEFAULT: {enabled_backends: "rbd1,Pure_1", host: block, backup_driver: cinder.backup.drivers.ceph.CephBackupDriver}}
  backends:
    rbd1: {rbd_pool: ssd, rbd_secret_uuid: 11111111-2222-3333-4444-555555555555}
    Pure_1: {volume_driver: cinder.volume.drivers.pure.PureISCSIDriver, pure_api_token: S3CRET}
"""  # noqa: E501
    result = imported("--strict", cinder=cinder, glance="storage: pvc")
    conf = result.conf("cinder-volume")
    assert (conf["DEFAULT"]["host"], conf["rbd1"]["rbd_pool"]) == ("block", "ssd")
    assert conf["rbd1"]["rbd_secret_uuid"] == "11111111-2222-3333-4444-555555555555"
    assert "of Secret" in conf["Pure_1"]["pure_api_token"]
    assert result.site["cloud"]["ceph"]["keys"]["cinderbackup"]["secret"] == "cinder-backup-rbd-keyring"
    assert result.site["charts"]["glance"]["stores"]["file"]["storage"] == {"claim": "glance-images"}
    assert "PersistentVolumeClaim" not in {each["kind"] for each in result.manifests}


def test_osd_disks_become_groups(imported):
    values = """
conf:
  ceph: {global: {fsid: 2f0b6a52-7c1e-4d55-9a43-0d6c1f3b8e77, mon_host: "192.0.2.1,192.0.2.2"}}
  storage: {failure_domain: rack, osd: [{data: {type: bluestore, location: /dev/sdb}}]}
  overrides:
    ceph_osd:
      hosts:
        - {name: s3, conf: {storage: {failure_domain_name: r2, osd: [{data: {type: bluestore, location: /dev/sdc}}]}}}
"""  # noqa: E501
    groups = imported("--strict", "--osd-hosts", "s1,s2,s3", ceph_osd=values).site["charts"]["ceph-osd"][
        "groups"
    ]
    assert groups == [
        {"name": "s3", "hosts": ["s3"], "devices": ["/dev/sdc"], "rack": "r2"},
        {"name": "s1", "hosts": ["s1", "s2"], "devices": ["/dev/sdb"]},
    ]
    assert "--osd-hosts" in imported(ceph_osd=values).lost[0]


PUBLIC = """
endpoints:
  placement:
    host_fqdn_override: {public: {host: where.example.org, tls: {crt: CRT, key: S3CRET}}}
    scheme: {public: https}
    port: {api: {public: 443}}
"""


def test_a_backup_saves_every_secret_that_an_import_writes(imported, tmp_path):
    ovn = "labels: {ovn_controller: {node_selector_key: ovn}}"
    charts = dict.fromkeys(CHARTS.keys() - {"ceph-osd"}, "") | {
        "nova": PASSWORDS,
        "placement": PUBLIC,
        "ovn": ovn,
    }
    site = imported(**dict(sorted(charts.items()))).site
    written = {
        each["metadata"]["name"] for each in yaml.safe_load_all((tmp_path / "secrets.yaml").read_text())
    }
    assert {"barbican-imported", "heat-imported", "cloud-imported-tls", "nova-imported-ssh"} <= written
    site["charts"]["backup"] = default_site("backup")["charts"]["backup"]
    backup = Manifests.of(site).workload("backup")
    assert written <= set(backup.settings["generated"])
    assert [name for name in written if not backup.can("get", "secrets", name=name)] == []


def test_only_apis_with_a_public_name_are_published(imported):
    result = imported("--strict", placement=PUBLIC, glance="")
    (ingress,) = result.manifests.objects("Ingress")
    assert ingress["spec"]["rules"][0]["host"] == "where.example.org"
    assert result.secret({"secret": ingress["spec"]["tls"][0]["secretName"], "key": "tls.key"}) == "S3CRET"
    assert "placement-ks-endpoints" in result.manifests
    assert "glance-ks-endpoints" not in result.manifests


def test_a_service_on_another_server_is_not_moved_to_the_clouds(imported):
    result = imported(keystone="", placement="endpoints: {oslo_db: {host_fqdn_override: {default: db2}}}")
    url = result.site["charts"]["placement"]["conf"]["placement_database"]["connection"]
    assert result.secret(url) == "mysql+pymysql://placement:password@db2:3306/placement"
    assert "placement-db-init" not in result.manifests


def test_no_job_resets_a_password_that_was_only_assumed(imported):
    result = imported(placement="endpoints: {oslo_db: {auth: {admin: {password: real}}}}")
    assert "placement-db-init" not in result.manifests


def test_the_whole_values_of_an_older_release_get_none_of_todays_options(imported):
    values = """COMPUTED VALUES:
images: {tags: {nova_api: &i "r.example/nova:2024.1-ubuntu_jammy", nova_compute: *i, nova_conductor: *i,
  nova_scheduler: *i, nova_novncproxy: *i, nova_db_sync: *i}}
conf: {nova: {neutron: {metadata_proxy_shared_secret: x}}}
endpoints:
  oslo_db: {path: /nova}
  oslo_db_api: {path: /nova_api, auth: {admin: {username: root, password: password}, nova: {username: nova, password: password}},
    hosts: {default: mariadb}, scheme: mysql+pymysql, port: {mysql: {default: 3306}}}
"""  # noqa: E501
    result = imported(nova=values)
    conductor = result.manifests.workload("nova-conductor")
    assert result.site["cloud"]["release"] == "2024.1"
    assert "r.example/nova:2024.1-ubuntu_jammy" in conductor.images
    assert "/nova_api?" in conductor.conf["api_database"]["connection"]
    assert "/nova?" in conductor.conf["database"]["connection"]
    assert "oslo_messaging_rabbit" not in conductor.conf


@pytest.mark.parametrize(
    ("chart", "values", "place"),
    [
        ("glance", "storage: local", ":1: glance.storage"),
        ("cinder", "endpoints:\n  oslo_db: {path: /a b}", ":2: cinder.endpoints.oslo_db.path"),
        ("neutron", "network: {backend: [linuxbridge]}", ":1: neutron.network.backend"),
        ("octavia", "", "unknown chart `octavia`"),
    ],
)
def test_no_site_is_printed_that_would_run_on_other_data(imported, chart, values, place):
    result = imported(**{chart: values})
    assert (result.status, result.out) == (2, "")
    assert place in result.err


def test_dpdk_stays_with_helm(imported):
    result = imported(neutron="conf: {ovs_dpdk: {enabled: true}}")
    assert "DPDK" in result.lost[0]
    assert "neutron-ovs-agent-default" not in result.manifests
