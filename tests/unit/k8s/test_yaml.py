import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from constructs_lib.k8s.yaml import dump

TRICKY = st.text("01789.eExXoObB_+-:= <~#yYnN\n\t\r'\"\\\x85\u2028\ufeff", max_size=8)
TEXT = st.text() | TRICKY
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=1000)
@given(TEXT, SCALARS)
def test_any_text_is_read_back(text, scalar):
    documents = [{text: text, "other": [scalar, {}, []]}, {"last": [text]}]
    assert list(yaml.safe_load_all(dump(documents))) == documents


@pytest.mark.parametrize(
    "text", ["0o555", "1e3", "y", "N", "089", "=", "<<", "~", "1_000", ".inf", "12:30", ""]
)
def test_text_that_some_parser_would_retype_is_quoted(text):
    assert dump([{"key": text}]) == f"---\nkey: '{text}'\n"


def test_a_file_is_written_as_a_block():
    assert dump([{"a.conf": "[x]\ny = 1\n"}]) == "---\na.conf: |\n  [x]\n  y = 1\n"
