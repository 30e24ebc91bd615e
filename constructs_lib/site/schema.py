"""The JSON Schema of a site file, for editors. The reader has the last word: it also compares fields."""

from types import NoneType
from typing import Any

from constructs_lib.k8s.objects import present
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.site import plugins
from constructs_lib.spec.documentation import documented_fields, summary
from constructs_lib.spec.reader import shape

# An editor types a scalar by its looks, while the reader takes `2026.1` for text where text is wanted.
_TYPES = {
    str: ["string", "number", "boolean"],
    int: "integer",
    float: "number",
    bool: "boolean",
    NoneType: "null",
}


def site_schema() -> Json:
    definitions: dict[str, Json] = {}

    def record(kind: Any) -> Json:
        name = f"{kind.__module__.removeprefix('constructs_lib.')}.{kind.__name__}"
        if name not in definitions:
            fields = documented_fields(kind)
            properties = {f.name: of(f.hint) | present(description=f.text, default=f.default) for f in fields}
            required = [each.name for each in fields if each.required]
            if (config := getattr(kind, "__struct_config__", None)) and config.tag_field:
                properties[config.tag_field] = {"const": config.tag}
                required.append(config.tag_field)
            definitions[name] = _closed(properties) | present(description=summary(kind), required=required)
        return {"$ref": f"#/$defs/{name}"}

    def of(hint: Any) -> Json:
        _, form, base, arguments, bounds = shape(hint)
        if form == "record":
            return record(base)
        if form == "union":
            return {"anyOf": [of(each) for each in arguments]}
        if form == "list":
            return {"type": ["array", "null"], "items": of(arguments[0])}
        if form == "mapping":
            return {"type": ["object", "null"], "additionalProperties": of(arguments[1])}
        if form != "scalar":
            return {}
        limits = present(minimum=bounds.ge, maximum=bounds.le) if bounds else {}
        if bounds and bounds.extra:
            limits["pattern"] = f"^(?:{bounds.extra['pattern']})$"
        return {"enum": list(arguments)} if arguments else {"type": _TYPES[base], **limits}

    mixins = [record(plugins.mixin_type(name)) for name in plugins.mixin_names()]
    site = {
        "cloud": record(Cloud),
        "charts": _closed({name: record(plugins.spec_type(name)) for name in plugins.chart_names()}),
        "mixins": {"type": ["array", "null"], "items": {"anyOf": mixins}},
        "objects": {"type": ["array", "null"], "items": {"required": ["apiVersion", "kind", "metadata"]}},
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_closed(site), "$defs": definitions}


def _closed(properties: Json) -> Json:
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}
