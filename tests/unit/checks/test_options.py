import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oslo_config import cfg, types

from constructs_lib.checks.invalid_option import expected
from constructs_lib.model import config
from constructs_lib.openstack import catalogue
from constructs_lib.testing import Manifests
from tests.unit.samples import config_map, secret


def found(text, file="nova.conf", holder=config_map):
    findings = Manifests.of([holder("etc", {file: text})]).findings()
    return [f"{each.severity} {each.rule}: {each.message}" for each in findings]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[DEFAULT]\ncpu_alocation_ratio = 4",
            "warning unknown-option: nova has no option [DEFAULT] cpu_alocation_ratio; "
            "did you mean `cpu_allocation_ratio`?",
        ),
        ("[DEFAULT]\nvirt_type = kvm", "nova has no option [DEFAULT] virt_type; [libvirt] has one"),
        ("[libvrit]\nvirt_type = kvm", "nova has no section [libvrit]; did you mean [libvirt]?"),
        ("[default]\ndebug = true", "nova has no section [default]; did you mean [DEFAULT]?"),
        ("[keystone_authtoken]\nusernme = nova", "did you mean `username`?"),
        (
            "[DEFAULT]\ndebug = maybe",
            "error invalid-option: [DEFAULT] debug is `maybe`, but must be true or false",
        ),
        ("[conductor]\nworkers = 1.5", "must be a whole number"),
        ("[vnc]\nnovncproxy_port = 70000", "must be at most 65535"),
        ("[libvirt]\nvirt_type = kmv", "`parallels`, `qemu`; did you mean `kvm`?"),
        (
            "[keystone_authtoken]\nauth_uri = http://k",
            "[keystone_authtoken] auth_uri is deprecated; use [keystone_authtoken] www_authenticate_uri",
        ),
        ("[glance]\napi_servers = http://g", "[glance] api_servers is deprecated, and nova will remove it"),
        (
            "[neutron]\npassword = hunter2",
            "error literal-secret: holds a secret as a literal value: [neutron] password",
        ),
        ("[database]\nconnection = mysql://u:hunter2@db/x", "literal value: [database] connection"),
    ],
)
def test_a_mistake_in_an_option(text, message):
    [finding] = found(text)
    assert finding.endswith(message)
    assert "hunter2" not in finding


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("nova.conf", "[LIBVIRT]\nvirt_type = kvm\n# debug = maybe\n[conductor]\nworkers = $other"),
        ("nova.conf", "[database]\nconnection = mysql+pymysql://db/nova?read_default_file=/etc/nova/db.cnf"),
        (
            "nova.conf",
            "[placement]\nauth_type = password\nauth_url = http://k\nproject_domain_name = service",
        ),
        ("cinder.conf", "[ssd]\nvolume_driver = acme.Driver\nacme_array = 3\nrbd_pool = x"),
        ("glance-api.conf", "[fast]\nrbd_store_pool = images\nstore_description = Fast"),
        ("ml2_conf.ini", "[ml2]\nmechanism_drivers = acme\n[ml2_acme]\ncontroller = a"),
        ("nova-api-uwsgi.ini", "[uwsgi]\nprocesses = 2"),
        ("logging.conf", "[DEFAULT]\nanything = 1"),
    ],
)
def test_sound_options_and_those_of_other_drivers_pass(file, text):
    assert found(text, file) == []


def test_typos_and_types_are_checked_in_a_backend_and_in_an_agents_file():
    assert found("[ssd]\nrbd_pol = x", "cinder.conf")[0].endswith("did you mean `rbd_pool`?")
    assert found("[ssd]\nrbd_store_chunk_size = big", "backends.conf")[0].endswith("a whole number")
    assert found("[ovs]\nbridge_mapings = a:b", "openvswitch_agent.ini")[0].endswith("`bridge_mappings`?")


def test_an_old_name_is_found_in_a_backend():
    assert found("[ssd]\nnas_host = a\nsuppress_requests_ssl_warnings = true", "cinder.conf") == []
    old, (_, new) = next(iter(catalogue.section_of("cinder", "backend_defaults").renamed.items()))
    assert found(f"[ssd]\n{old} = $x", "cinder.conf")[0].endswith(f"is deprecated; use [ssd] {new}")


def test_a_password_inside_a_secret_is_only_a_warning():
    assert found("[neutron]\npassword = x", holder=secret)[0].startswith("warning literal-secret")


def test_one_typo_in_many_config_maps_is_one_finding():
    holders = [config_map(name, {"nova.conf": f"[DEFAULT]\nhost = {name}\ndebgu = true"}) for name in "abc"]
    [finding] = Manifests.of(holders).findings()
    assert [ref.name for ref in finding.objects] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("option", "real"),
    [
        (catalogue.Option("boolean"), types.Boolean()),
        (catalogue.Option("integer", minimum=0, maximum=10), types.Integer(min=0, max=10)),
        (catalogue.Option("integer", choices=["1", "10"]), types.Integer(choices=[1, 10])),
        (catalogue.Option("float", minimum=0.5), types.Float(min=0.5)),
        (catalogue.Option(choices=["on", ""]), types.String(choices=["on", ""], ignore_case=True)),
    ],
)
@settings(derandomize=True, deadline=None)
@given(st.text("01.-e_", max_size=4) | st.sampled_from(["on", "ON", "No", "y", "True", "inf"]))
def test_a_value_is_refused_exactly_when_oslo_refuses_it(option, real, value):
    try:
        real(value)
    except ValueError:
        assert expected(option, value)
    else:
        assert not expected(option, value)


LINES = [
    "[a]",
    "[b c]",
    "x = 1",
    "x=",
    "y: 'q' ",
    'y = "',
    "z = a=b:c",
    "  more",
    "\t# not a comment",
    "# c",
    "",
    " ",
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(LINES), max_size=8))
def test_a_file_is_read_as_oslo_reads_it(lines):
    lines = ["[a]", "x = 0", *lines]
    real = {}
    try:
        cfg.iniparser.BaseParser.parse(cfg.ConfigParser("test", real), lines)
    except cfg.ParseError:
        return
    ours = {}
    for section, name, value in config.settings("\n".join(lines)):
        ours.setdefault(section, {}).setdefault(name, []).append(value)
    assert ours == {section: options for section, options in real.items() if options}
