"""ceph.conf: the options that a site may set, and how they are written."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import text

OptionName = Annotated[str, text("[a-z][a-z0-9_]*", "an option's name, with `_` between its words")]
OneLine = Annotated[
    str, text(r"(?! )[^\x00-\x1f\x7f]*(?<! )", "one line of text, with no space at either end")
]
CephConf = Mapping[Literal["global", "osd"], Mapping[OptionName, OneLine | bool | int | float | None]]

_SET_BY = {
    "fsid": "`fsid`",
    "mon_host": "`mon_hosts`",
    "public_network": "`public_network`",
    "cluster_network": "`cluster_network`",
    "crush_location": "a group's `rack` and `crush_location`",
    "osd_crush_update_on_start": "the pod, which places a new OSD and moves no other",
    **dict.fromkeys(("key", "keyfile", "keyring"), "the Secrets of the keyrings, and each OSD's disk"),
    **dict.fromkeys(("admin_socket", "osd_data"), "the pod"),
    **dict.fromkeys(
        ("bluestore_block_path", "bluestore_block_db_path", "bluestore_block_wal_path"),
        "a group's `devices`, which are proved blank before they are formatted",
    ),
}


def reserved_options(conf: CephConf) -> Iterator[Problem]:
    for section, options in conf.items():
        for name in options:
            if name in _SET_BY:
                yield Problem(("conf", section, name), f"cannot be set here; it comes from {_SET_BY[name]}")


def write(*layers: CephConf) -> str:
    """The file. A later layer wins, whichever section it uses, and null removes an option."""
    sections: dict[str, dict[str, object]] = {"global": {}, "osd": {}}
    for layer in layers:
        for name in layer.get("global", {}):
            sections["osd"].pop(name, None)
        for section, options in layer.items():
            sections[section] |= options
    lines = []
    for title, merged in sections.items():
        lines.append(f"[{title}]")
        lines += [f"{name} = {_value(value)}" for name, value in sorted(merged.items()) if value is not None]
    return "\n".join(lines) + "\n"


def _value(value: object) -> str:
    written = str(value).lower() if isinstance(value, bool) else str(value)
    if re.fullmatch(r"[-\w.,:/\[\]]+", written, re.ASCII):
        return written
    # Even inside quotes, `#` and `;` start a comment.
    return '"' + re.sub(r'(["\\#;])', r"\\\1", written) + '"'
