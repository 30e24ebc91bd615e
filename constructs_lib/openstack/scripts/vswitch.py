"""The database of the host's Open vSwitch."""

import json
from collections.abc import Mapping

from constructs_lib.openstack.scripts.programs import call


def vsctl(*arguments: str) -> str:
    return call("ovs-vsctl", "--timeout=120", *arguments)


def quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def external_id(key: str, table: str = "Open_vSwitch", row: str = ".") -> str:
    """Empty if there is none."""
    value = vsctl("--if-exists", "get", table, row, f"external_ids:{key}")
    return str(json.loads(value)) if value.startswith('"') else value


def set_keys(column: str, values: Mapping[str, str]) -> None:
    """Set keys of the switch's own row, and remove those that only an earlier call set."""
    record = f"cdk8s-openstack-{column}"
    changes = [
        *(["remove", column, key] for key in external_id(record).split() if key not in values),
        *(["set", f"{column}:{key}={quoted(value)}"] for key, value in values.items()),
        ["set", f"external_ids:{record}={quoted(' '.join(values))}"],
    ]
    vsctl(
        "--no-wait", *(word for verb, *rest in changes for word in ("--", verb, "Open_vSwitch", ".", *rest))
    )
