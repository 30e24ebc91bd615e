"""cdk8s writes a few strings without quotes, such as `0o555`, that Kubernetes then reads as numbers."""

import re

import msgspec
import yaml

from constructs_lib.k8s.types import Manifest

_MISREAD = rb'"(=|<<|[-+]?0[oOXB][0-9a-fA-F_]+|[-+.0-9][-+.0-9a-fA-FxXoO]*_[-+.0-9a-fA-FxXoO_]*)"'


def misread(manifests: list[Manifest]) -> set[str]:
    """The strings in these objects that need quotes which cdk8s may not give them."""
    return {each.decode() for each in re.findall(_MISREAD, msgspec.json.encode(manifests))}


def quoted(text: str, strings: set[str]) -> str:
    pieces, done = [], 0
    for token in yaml.scan(text, Loader=yaml.CSafeLoader) if strings else ():
        if isinstance(token, yaml.ScalarToken) and token.plain and token.value in strings:
            assert token.start_mark and token.end_mark
            pieces += [text[done : token.start_mark.index], f'"{token.value}"']
            done = token.end_mark.index
    return "".join([*pieces, text[done:]])
