"""Write docs/reference.md from the specs. A test fails while the page is out of date."""

import json
from pathlib import Path
from types import NoneType
from typing import Any, is_typeddict

from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Conf
from constructs_lib.site import plugins
from constructs_lib.spec.documentation import FieldDoc, documented_fields, summary
from constructs_lib.spec.reader import describe, fields_of, shape

PAGE = Path(__file__).parents[1] / "docs/reference.md"
HEAD = """\
# Reference

Generated from the specs by `python tools/reference.py`. A heading is a class in `constructs_lib`, and its
fields are the keys of a site file too. An unset field means the chart's default.
"""


def _default(field: FieldDoc) -> str:
    return "required" if field.required else "" if field.default is None else f"`{json.dumps(field.default)}`"


def page() -> str:
    linked: dict[type, None] = {}

    def link(record: type) -> str:
        linked.setdefault(record)
        return f"[{record.__name__}](#{record.__name__.lower()})"

    def words(hint: Any) -> str:
        _, form, base, arguments, _ = shape(hint)
        if hint == Conf:
            return "[options](sites.md#options) by section"
        if form == "union":
            return " or ".join(dict.fromkeys(words(each) for each in arguments if each is not NoneType))
        if form in ("list", "mapping"):
            return f"{form} of {words(arguments[-1])}"
        if form == "scalar":
            return "text" if base is str and not arguments else describe(hint)
        return link(base) if form == "record" else "anything"

    def section(record: Any) -> str:
        lines = [f"### {record.__name__}", summary(record)]
        if (
            (config := getattr(record, "__struct_config__", None))
            and config.tag_field
            and not record.__subclasses__()
        ):
            lines.append(f"In a site: `{config.tag_field}: {config.tag}`.")
        parent = record.__mro__[1]
        inherits = not is_typeddict(record) and bool(fields_of(parent)[0])
        if inherits:
            lines.append(f"It has the fields of {link(parent)}.")
        rows = [
            f"| `{each.name}` | {words(each.hint)} | {_default(each)} | {each.text.replace('|', '&#124;')} |"
            for each in documented_fields(record)
            if not inherits or each.owner is record
        ]
        if rows:
            lines.append("\n".join(["| Field | Type | Default | |", "|---|---|---|---|", *rows]))
        return "\n\n".join(filter(None, lines)) + "\n"

    parts: dict[str, list[type]] = {
        "The cloud": [Cloud],
        "Charts": [plugins.spec_type(name) for name in plugins.chart_names()],
        "Mixins": [plugins.mixin_type(name) for name in plugins.mixin_names()],
    }
    text = [HEAD]
    for title, records in parts.items():
        text += [f"## {title}\n", *map(section, records)]
    others: dict[type, str] = {}
    while new := [
        each for each in linked if each not in others and not any(each in r for r in parts.values())
    ]:
        others |= {each: section(each) for each in new}
    return "\n".join([*text, "## Their parts\n", *sorted(others.values())])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
