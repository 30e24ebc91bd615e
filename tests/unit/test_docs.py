"""Every example in the README, the docs and apps/ works, and the pages cover what there is."""

import re
import runpy
from pathlib import Path

import jsonschema
import pytest
import yaml

from constructs_lib.site.plugins import mixin_names, mixin_type
from constructs_lib.site.schema import site_schema
from constructs_lib.testing import Manifests
from synth.main import run
from tests.sites import CHARTS, full_site
from tools import reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
RUN_ELSEWHERE = {"testing.md", "checks.md", "diff.md", "moving-from-helm.md"}
"""Their examples build on each other, so each page has a test of its own."""


def examples(language):
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        if page.name not in RUN_ELSEWHERE
        for number, block in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
        )
    ]


@pytest.fixture(scope="module")
def validator():
    schema = site_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize(
    "text",
    [*examples("yaml"), *(pytest.param(f.read_text(), id=f.name) for f in sorted(ROOT.glob("apps/*.yaml")))],
)
def test_sites_synthesize_without_a_warning_and_fit_the_schema(text, tmp_path, capsys, validator):
    (tmp_path / "site.yaml").write_text(text)
    status = run(["synth", str(tmp_path / "site.yaml"), "-o", str(tmp_path)])
    assert (status, capsys.readouterr().err) == (0, "")
    validator.validate(yaml.safe_load(text))


@pytest.mark.parametrize("text", examples("python"))
def test_python_examples_run_with_their_tests(text, tmp_path):
    # Node has its own working folder and environment, so the output folder is given in the code.
    (tmp_path / "example.py").write_text(text.replace("App()", f"App(outdir={str(tmp_path)!r})"))
    names = runpy.run_path(str(tmp_path / "example.py"), run_name="__main__")
    for name, test in names.items():
        if name.startswith("test_"):
            test()
    assert ("app.synth()" in text) == bool(list(tmp_path.glob("*.k8s.yaml")))


@pytest.mark.parametrize("file", sorted(ROOT.glob("apps/*.py")), ids=lambda file: file.name)
def test_apps_raise_no_alarm(file):
    assert Manifests.of(runpy.run_path(str(file))["app"]).findings() == []


@pytest.mark.parametrize("chart", CHARTS)
def test_the_schema_knows_every_chart(validator, chart):
    validator.validate(full_site(chart))
    assert not validator.is_valid({"charts": {chart: {"mistyped": 1}}})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_the_pages_cover_every_chart_and_mixin():
    charts, mixins, readme = (
        (ROOT / name).read_text() for name in ("docs/charts.md", "docs/mixins.md", "README.md")
    )
    assert [each for each in CHARTS if f"[{each}](" not in charts] == []
    assert [each for each in mixin_names() if f"`{mixin_type(each).__name__}`" not in mixins] == []
    assert [each.name for each in ROOT.glob("docs/*.md") if f"(docs/{each.name})" not in readme] == []


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text() == reference.page(), "run `python tools/reference.py`"
