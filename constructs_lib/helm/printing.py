"""A site as YAML or as a cdk8s app, with only what differs from the defaults."""

from collections.abc import Mapping
from typing import Any

import msgspec

import constructs_lib
from constructs_lib.k8s.yaml import dump
from constructs_lib.site.file import SiteSpec
from constructs_lib.site.plugins import class_name

WIDTH = 100


def _given(spec: msgspec.Struct) -> dict[str, Any]:
    fields = {}
    for field in msgspec.structs.fields(spec):
        value, factory = getattr(spec, field.name), field.default_factory
        default = field.default if factory is msgspec.NODEFAULT else factory()
        # The release is written down even while it is the default.
        pinned = field.name == "release" and value
        if pinned or value != (list(default) if isinstance(default, tuple) else default):
            fields[field.name] = value
    return fields


def _plain(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        config = value.__struct_config__
        return _plain(({config.tag_field: config.tag} if config.tag_field else {}) | _given(value))
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def as_yaml(site: SiteSpec) -> str:
    parts = {"cloud": site.cloud, "charts": site.charts, "mixins": site.mixins}
    document = _plain({name: part for name, part in parts.items() if part})
    if not site.charts:
        document["objects"] = [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": site.cloud.namespace}}
        ]
    return dump([document]).removeprefix("---\n")


def as_python(site: SiteSpec) -> str:
    imports: dict[str, set[str]] = {"cdk8s": {"App"}, "constructs_lib": set(map(class_name, site.charts))}

    def code(value: Any, indent: str, used: int = 0) -> str:
        if isinstance(value, msgspec.Struct):
            kind = type(value)
            module = "constructs_lib" if kind.__name__ in dir(constructs_lib) else kind.__module__
            imports.setdefault(module, set()).add(kind.__name__)
            start, end = f"{kind.__name__}(", ")"
            parts = [(f"{name}=", each) for name, each in _given(value).items()]
        elif isinstance(value, Mapping):
            start, end, parts = "{", "}", [(f"{_literal(key)}: ", each) for key, each in value.items()]
        elif isinstance(value, list | tuple):
            start, end, parts = "[", "]", [("", each) for each in value]
        else:
            return _literal(value)
        inner = indent + "    "
        texts = [name + code(each, inner, len(name)) for name, each in parts]
        line = f"{start}{', '.join(texts)}{end}"
        if "\n" not in line and len(indent) + used + len(line) < WIDTH:
            return line
        return "\n".join([start, *(f"{inner}{each}," for each in texts), indent + end])

    blocks = [f"app = App()\ncloud = {code(site.cloud, '', 8)}"]
    for name, spec in site.charts.items():
        variable = name.replace("-", "_")
        blocks.append(
            f"{variable} = {code(spec, '', len(name) + 3)}\n"
            f'{class_name(name)}(app, "{name}", {variable}, cloud=cloud)'
        )
    blocks += ["\n".join(f"app.with_({code(each, '', 11)})" for each in site.mixins)] if site.mixins else []
    head = [_import(module, sorted(names)) for module, names in sorted(imports.items())]
    return "\n\n".join(
        [head[0], "\n".join(head[1:]), *blocks, 'if __name__ == "__main__":\n    app.synth()\n']
    )


def _import(module: str, names: list[str]) -> str:
    line = f"from {module} import {', '.join(names)}"
    return line if len(line) < WIDTH else f"from {module} import (\n    " + ",\n    ".join(names) + ",\n)"


def _literal(value: object) -> str:
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text
