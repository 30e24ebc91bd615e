"""The examples of the pages on testing, checks and diff, run as a reader would run them."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from constructs_lib.checks import RULES
from synth.diff import SECTIONS
from synth.main import run
from tests.unit.synth.test_graph import arrows

DOCS = Path(__file__).parents[3] / "docs"


def text_of(page):
    return (DOCS / page).read_text()


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["testing.md", "checks.md", "diff.md"])
def test_each_command_prints_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "yaml|python"):
        Path(block.split()[1]).write_text(block)
    commands = re.findall(
        r"^\$ (.*)\n((?:[^$].*\n|\n)*?)(?=\$|\Z)", "".join(blocks(page, "console")), re.MULTILINE
    )
    assert commands
    for command, shown in commands:
        program, *arguments = shlex.split(command)
        if program == "pytest":
            subprocess.run([sys.executable, "-m", program, *arguments], check=True)
        else:
            assert run(arguments) != 2
            printed = capsys.readouterr().out
            assert re.match(".*".join(map(re.escape, shown.strip().split("..."))), printed, re.DOTALL), (
                printed
            )


def test_every_arrow_that_the_page_draws_is_real(tmp_path, capsys):
    site = tmp_path / "cloud.yaml"
    site.write_text(blocks("diff.md", "yaml")[-1])
    for drawing, flags in zip(blocks("diff.md", "mermaid"), ([], ["--chart=nova"]), strict=True):
        run(["graph", str(site), "--all-edges", *flags])
        sides = ([side.split("<br>") for side in arrow.split(" > ")] for arrow in arrows(drawing))
        drawn = {f"{first} > {then}" for firsts, thens in sides for first in firsts for then in thens}
        assert drawn
        assert drawn <= arrows(capsys.readouterr().out), "paste the command's new output into the page"


def test_every_rule_and_section_is_described():
    rules = re.findall(r"^\| `([a-z-]+)` \| (error|warning) \|", text_of("checks.md"), re.MULTILINE)
    assert sorted(rules) == sorted((each.id, each.severity) for each in RULES)
    assert all(f"`{name}`" in text_of("diff.md") for name, *_ in SECTIONS)
