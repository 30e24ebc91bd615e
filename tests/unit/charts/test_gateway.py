import pytest

from constructs_lib import SpecError
from tests.sites import build, default_site


def test_an_address_is_no_host_name():
    site = default_site("gateway")
    site["charts"]["gateway"]["addresses"] = ["2001:db8::1", "edge.example.org"]
    with pytest.raises(SpecError, match=r"addresses\[1\]: 'edge.example.org' does not appear to be"):
        build(site)
