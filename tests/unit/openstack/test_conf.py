"""The config writer, read back by oslo.config."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from oslo_config import cfg

from constructs_lib import Multi, Raw, SpecError
from constructs_lib.openstack.conf import merge, write
from constructs_lib.site.file import load_site
from constructs_lib.site.stages import build
from constructs_lib.testing import Manifests


def text_of(section, name, value):
    return write("nova", {section: {name: value}})[0]


@settings(max_examples=600)
@given(st.text() | st.text("a $\\{}'\"#;:=[]\n\t\r\x0b\x1c\x85\u2028", max_size=8))
@example("a$b")
@example('"quoted"')
@example("two\nlines")
@example("x\n[database]\nconnection = y")
def test_any_text_is_read_back_or_refused(oslo, value):
    try:
        text = text_of("s", "o", value)
    except SpecError:
        assert set(value) & set("\0\r\n") or "\\$" in value
    else:
        assert oslo(text, "s", "o") == value


@pytest.mark.parametrize(
    ("section", "name", "value", "kind", "expected"),
    [
        ("glance_store", "chunk", 10737418240, cfg.IntOpt, 10737418240),
        ("DEFAULT", "debug", True, cfg.BoolOpt, True),
        ("s", "empty", "", cfg.StrOpt, ""),
        ("s", "path", Raw(raw="$state_path/x"), cfg.StrOpt, "/state/x"),
        ("filter_scheduler", "enabled_filters", ["A", "B"], cfg.ListOpt, ["A", "B"]),
        ("filter_scheduler", "available_filters", ["a.b", "c,d"], cfg.MultiStrOpt, ["a.b", "c,d"]),
        (
            "pci",
            "alias",
            [{"name": "a"}, {"name": "b$"}],
            cfg.MultiStrOpt,
            ['{"name": "a"}', '{"name": "b$"}'],
        ),
        ("vendor", "many", Multi(multi=["a", 1]), cfg.MultiStrOpt, ["a", "1"]),
        ("profiler", "connection_string", "x", cfg.StrOpt, "x"),
        ("oslo_messaging_metrics", "metrics_socket_file", " padded ", cfg.StrOpt, " padded "),
    ],
)
def test_values(oslo, section, name, value, kind, expected):
    assert oslo(text_of(section, name, value), section, name, kind) == expected


def test_a_list_item_with_a_comma_is_refused():
    with pytest.raises(SpecError, match=r"conf\.s\.o: a list is joined by commas"):
        text_of("s", "o", ["a,b"])


def test_sections_merge_whatever_their_case():
    assert merge({"DEFAULT": {"a": 1}, "Ssd": {"b": 1}}, {"default": {"a": 2}, "ssd": {"c": 1}}) == {
        "DEFAULT": {"a": 2},
        "Ssd": {"b": 1, "c": 1},
    }


def test_scalars_of_a_site_reach_the_service_as_typed(tmp_path):
    site = tmp_path / "site.yaml"
    site.write_text(
        """
        charts:
          nova:
            conf:
              DEFAULT: {state_path: null}
              vendor: {mode: 0644, version: 1.10, answer: no, time: 12:30,
                       big: 1e3, date: 2026-01-02, empty: ""}
              pci: {device_spec: [{vendor_id: "8086", product_id: 0154, count: 2, trusted: true}]}
        """
    )
    manifests = [each for chart in build(load_site(site)).values() for each in chart]
    conf = Manifests.of(manifests).workload("nova-scheduler").conf
    assert list(map(conf["vendor"].get, ["mode", "version", "answer", "time", "big", "date", "empty"])) == [
        "0644", "1.10", "no", "12:30", "1e3", "2026-01-02", "",
    ]  # fmt: skip
    assert "state_path" not in conf["DEFAULT"]
    (line,) = [each for each in dump_lines(manifests) if each.startswith("device_spec")][:1]
    spec = json.loads(line.partition(" = ")[2])
    assert spec == {"vendor_id": "8086", "product_id": "0154", "count": 2, "trusted": True}


def dump_lines(manifests):
    return (
        Manifests.of(manifests).object("ConfigMap", "nova-scheduler-config")["data"]["nova.conf"].splitlines()
    )


@pytest.mark.parametrize(
    ("section", "name"),
    [("neutron", "pasword"), ("keystone_authtoken", "memcache_secretkey"), ("vmware", "host_passwrod")],
)
def test_a_password_under_a_misspelt_name_is_refused(section, name):
    with pytest.raises(SpecError, match=f"{name}: a password cannot be written") as error:
        Manifests.of({"charts": {"nova": {"conf": {section: {name: "hunter2"}}}}})
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("name", ["host_password_file", "host_usrname"])
def test_an_unknown_option_that_only_resembles_a_secret_one_is_written(name):
    site = Manifests.of({"charts": {"nova": {"conf": {"vmware": {name: "plain"}}}}})
    assert site.workload("nova-scheduler").conf["vmware"][name] == "plain"
