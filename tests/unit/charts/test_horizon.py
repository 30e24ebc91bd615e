import ast

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from constructs_lib import SpecError
from constructs_lib.testing import Manifests


def horizon(cloud=None, **spec):
    return Manifests.of({"cloud": cloud or {}, "charts": {"horizon": spec}})


def settings(manifests):
    """Read by Python's parser, which here takes nothing but assignments of data."""
    lines = ast.parse(manifests.object("ConfigMap", "horizon-config")["data"]["local_settings"]).body
    return {each.targets[0].id: ast.literal_eval(each.value) for each in lines}


scalars = st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.text()
data = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text("abc '\"\\"), inner), max_leaves=6
)


@given(data)
@example('it\'s "ok"')
@example("'''\nimport os\n\\")
@example(1e22)
def test_a_setting_reaches_python_as_it_was_typed(value):
    assert settings(horizon(settings={"SITE_BRANDING": value}))["SITE_BRANDING"] == value


def test_secrets_stay_out_of_the_file():
    manifests = horizon(settings={"EMAIL_HOST_PASSWORD": {"secret": "mail"}})
    assert not settings(manifests).keys() & {"SECRET_KEY", "EMAIL_HOST_PASSWORD"}
    assert {"mail", "horizon-secret-key"} <= {each.name for each in manifests.workload("horizon").references}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"settings": {"SECRET_KEY": "hunter2"}}, "settings.SECRET_KEY: name a Secret"),
        ({"settings": {"EMAIL_HOST_PASSWORD": "hunter2"}}, "EMAIL_HOST_PASSWORD: a password cannot"),
        ({"settings": {"IDPS": [{"client_secret": "hunter2"}]}}, "client_secret: a password cannot"),
        ({"settings": {"DATABASES": {"default": {"PASSWORD": "hunter2"}}}}, "default.PASSWORD: a password"),
        ({"settings": {"site_branding": "x"}}, "in capitals"),
        ({"settings": {"A = 1; B": "x"}}, "in capitals"),
        ({"conf": {"DEFAULT": {"debug": True}}}, "use `settings`"),
    ],
)
def test_mistakes_are_refused(spec, message):
    with pytest.raises(SpecError, match=message) as error:
        horizon(**spec)
    assert "hunter2" not in str(error.value)


def test_a_domain_makes_the_cookies_secure():
    assert not settings(horizon())["SESSION_COOKIE_SECURE"]
    public = settings(horizon({"domain": "example.org"}))
    assert public["CSRF_TRUSTED_ORIGINS"] == ["https://horizon.example.org"]
    assert public["SESSION_COOKIE_SECURE"]
    assert public["CSRF_COOKIE_SECURE"]


def test_logins_are_in_the_clouds_memcached():
    cache = settings(horizon({"cache": {"hosts": ["one", "2001:db8::1"]}}))["CACHES"]["default"]
    assert cache["LOCATION"] == ["one:11211", "[2001:db8::1]:11211"]


def test_a_node_port_is_on_request():
    assert horizon().object("Service", "horizon-int")["spec"]["type"] == "ClusterIP"
    service = horizon(server={"service": {"node_port": 31000}}).object("Service", "horizon-int")["spec"]
    assert (service["type"], service["ports"][0]["nodePort"]) == ("NodePort", 31000)
