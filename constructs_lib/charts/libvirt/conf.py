"""libvirt's config files."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import text

Key = Annotated[str, text(r"[a-z][a-z0-9_]*", "a setting's name, such as `log_level`")]
Value = bool | int | str | Sequence[str]
LibvirtConf = Mapping[Key, Value | None]
"""None removes a setting, a default of the chart's too."""


def _written(value: Value) -> str:
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, str):
        return f"'{value}'" if '"' in value else f'"{value}"'
    return f"[{', '.join(map(_written, value))}]"


def conf_text(*layers: LibvirtConf) -> str:
    """Later layers win."""
    merged = {key: value for layer in layers for key, value in layer.items()}
    return "".join(f"{key} = {_written(each)}\n" for key, each in sorted(merged.items()) if each is not None)


def conf_problems(**files: LibvirtConf) -> Iterator[Problem]:
    for name, conf in files.items():
        for key, value in conf.items():
            texts = [value] if isinstance(value, str) else value if isinstance(value, Sequence) else []
            if key.endswith("password") and value:
                yield Problem((name, key), "a password cannot be written here")
            elif any(not each.isprintable() or ('"' in each and "'" in each) for each in texts):
                yield Problem((name, key), "libvirt can read only one line, with at most one kind of quote")
