import pytest

from constructs_lib.openstack import catalogue


@pytest.mark.parametrize(
    ("service", "section", "name", "kind", "secret"),
    [
        ("nova", "pci", "alias", "multi", False),
        ("nova", "filter_scheduler", "enabled_filters", "list", False),
        ("nova", "DEFAULT", "transport_url", "string", True),
        ("nova", "pci", "passthrough_whitelist", "multi", False),
        ("placement", "keystone_authtoken", "password", "string", True),
        ("cinder", "My-Backend", "san_password", "string", True),
        ("glance", "any-store", "rbd_store_chunk_size", "integer", False),
        ("neutron", "OVS", "bridge_mappings", "list", False),
        ("barbican", "simple_crypto_plugin", "kek", "multi", True),
    ],
)
def test_lookup(service, section, name, kind, secret):
    option = catalogue.lookup(service, section, name)
    assert (option.kind, option.secret) == (kind, secret)


def test_what_is_unknown_is_none():
    assert catalogue.lookup("nova", "DEFAULT", "nonsense") is None
    assert catalogue.lookup("horizon", "DEFAULT", "debug") is None


@pytest.mark.parametrize("service", sorted(catalogue.services()))
def test_every_old_name_leads_to_an_option(service):
    for name in (*catalogue.sections(service), catalogue.USER_NAMED):
        for old in catalogue.section_of(service, name).renamed:
            assert catalogue.lookup(service, name, old), (name, old)
