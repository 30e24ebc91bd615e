"""A password in a manifest ends up in version control, and in a ConfigMap anyone may read it."""

import re
from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, Severity, rule, some
from constructs_lib.model.objects import Model
from constructs_lib.model.ref import Ref
from constructs_lib.model.secrecy import holds_password
from constructs_lib.openstack import catalogue

_REFERENCE = re.compile(r"\$\w+|\$\{[\w.]+\}")


@rule("literal-secret", "Take the value from a Secret that is kept out of these manifests.")
def check(model: Model) -> Iterator[Fault]:
    exposed: dict[Ref, dict[str, None]] = {}
    for (service, (section, name, value)), holders in model.settings.items():
        option = catalogue.lookup(service, section, name)
        # oslo marks whole URLs as secret, but one without a password hides nothing.
        harmless = not holds_password(value) if "://" in value else not value or _REFERENCE.fullmatch(value)
        if option and option.secret and not harmless:
            for ref in (ref for batch in holders for ref in batch):
                exposed.setdefault(ref, {})[f"[{section}] {name}"] = None
    for ref, options in exposed.items():
        severity: Severity = "warning" if ref.kind == "Secret" else "error"
        yield Fault(ref, f"holds a literal value for {some(options)}, which oslo marks secret", severity)
