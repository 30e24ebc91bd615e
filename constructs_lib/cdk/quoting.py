"""cdk8s writes a few strings without quotes, such as `0o555`, that Kubernetes then reads as numbers.

It has no hook for its writer, so the app's `synth` and `synth_yaml` are wrapped to add the quotes.
"""

import re
from collections.abc import Callable
from pathlib import Path

import cdk8s
import msgspec
import yaml

from constructs_lib.k8s.types import Manifest

_MISREAD = re.compile(rb'"(=|<<|[-+]?0[oOXB][0-9a-fA-F_]+|[-+.0-9][-+.0-9a-fA-FxXoO]*_[-+.0-9a-fA-FxXoO_]*)"')


def keep_text(app: object, manifests: Callable[[], list[Manifest]]) -> None:
    """`manifests` gives the objects that the app has just written."""
    if not isinstance(app, cdk8s.App):
        return
    synth, synth_yaml = app.synth, app.synth_yaml

    def misread() -> set[str]:
        return {each.decode() for each in _MISREAD.findall(msgspec.json.encode(manifests()))}

    def quoting_synth() -> None:
        synth()
        if strings := misread():
            for file in Path(app.outdir).rglob(f"*{app.output_file_extension}"):
                text = file.read_bytes().decode()
                if (quoted := _quoted(text, strings)) != text:
                    file.write_bytes(quoted.encode())

    def quoting_synth_yaml() -> str:
        text = synth_yaml()
        return _quoted(text, strings) if (strings := misread()) else text

    vars(app).update(synth=quoting_synth, synth_yaml=quoting_synth_yaml)


def _quoted(text: str, strings: set[str]) -> str:
    pieces, done = [], 0
    for token in yaml.scan(text, Loader=yaml.CSafeLoader):
        if isinstance(token, yaml.ScalarToken) and token.plain and token.value in strings:
            assert token.start_mark and token.end_mark
            pieces += [text[done : token.start_mark.index], f'"{token.value}"']
            done = token.end_mark.index
    return "".join([*pieces, text[done:]])
