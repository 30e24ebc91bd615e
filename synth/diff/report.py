"""A comparison as text, Markdown or JSON."""

import json
import re
from collections.abc import Iterator
from textwrap import TextWrapper
from typing import NamedTuple

from constructs_lib.checks.rule import printable, some
from constructs_lib.model.ref import Ref
from synth.diff.pairs import Entry

NAMES_SHOWN = 30
REASONS_SHOWN = 12
_WRAPPER = TextWrapper(100, subsequent_indent=" " * 6, break_long_words=False, break_on_hyphens=False)


class Section(NamedTuple):
    id: str
    title: str
    entries: list[Entry]

    def groups(self) -> Iterator[tuple[list[str], tuple[str, ...]]]:
        """Objects of which the same is said, said once: a line of names for each kind, then what is said."""
        alike: dict[tuple[str, ...], dict[Ref, list[str]]] = {}
        for ref, lines in self.entries:
            alike.setdefault(tuple(lines), {}).setdefault(ref._replace(name=""), []).append(ref.name)
        for said, kinds in alike.items():
            if self.id in ("restarts", "on_delete", "jobs") and (more := len(said) - REASONS_SHOWN) > 1:
                said = (*said[:REASONS_SHOWN], f"and {more} more changes, which `--format json` lists")
            listed = (str(kind._replace(name=some(names, NAMES_SHOWN))) for kind, names in kinds.items())
            yield [line for each in listed for line in _WRAPPER.wrap(each)], said


def as_text(sections: list[Section]) -> Iterator[str]:
    for number, section in enumerate(sections):
        yield ("\n" if number else "") + f"{section.title} ({len(section.entries)})"
        for names, lines in section.groups():
            yield from (f"  {printable(each)}" for each in names)
            yield from (f"    {printable(line)}" for line in lines)


def as_markdown(sections: list[Section]) -> Iterator[str]:
    """All that comes from a manifest is inside a fence, where it can be no link, mention or markup."""
    for section in sections:
        body = "\n".join(
            "\n".join(map(printable, (*(f"# {each}" for each in names), *lines)))
            for names, lines in section.groups()
        )
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
        block, count = f"{fence}diff\n{body}\n{fence}", len(section.entries)
        is_urgent = section.id in ("risks", "rejected")
        if body.count("\n") > 40 and not is_urgent:
            block = f"<details><summary>Show</summary>\n\n{block}\n\n</details>"
        yield f"### {':warning: ' if is_urgent else ''}{section.title} ({count})\n\n{block}\n"


def as_json(sections: list[Section]) -> Iterator[str]:
    report = {
        section.id: [{"object": ref._asdict(), "details": lines} for ref, lines in section.entries]
        for section in sections
    }
    yield json.dumps(report, indent=2)
