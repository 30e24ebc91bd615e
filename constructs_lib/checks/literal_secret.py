"""A password in a manifest ends up in version control, and in a ConfigMap anyone may read it."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, rule, some
from constructs_lib.model.objects import Model
from constructs_lib.model.ref import Ref
from constructs_lib.openstack.conf import Raw, is_literal_secret
from constructs_lib.spec.errors import Severity


@rule("literal-secret", "Take the value from a Secret that is kept out of these manifests.")
def check(model: Model) -> Iterator[Fault]:
    exposed: dict[Ref, dict[str, None]] = {}
    for (service, (section, name, value)), holders in model.settings.items():
        if is_literal_secret(service, section, name, Raw(raw=value) if value.startswith("$") else value):
            for ref in (ref for batch in holders for ref in batch):
                exposed.setdefault(ref, {})[f"[{section}] {name}"] = None
    for ref, options in exposed.items():
        severity: Severity = "warning" if ref.kind == "Secret" else "error"
        yield Fault(ref, f"holds a secret as a literal value: {some(options)}", severity)
