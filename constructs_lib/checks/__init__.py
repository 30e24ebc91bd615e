"""Rules over a finished set of manifests. Each is a module here, and a line in `RULES`."""

from collections.abc import Sequence
from typing import NamedTuple

from constructs_lib.checks import (
    claimed_twice,
    deprecated_option,
    duplicate_object,
    empty_service,
    expiring_job,
    host_port_clash,
    invalid_name,
    invalid_option,
    literal_secret,
    missing_job,
    missing_key,
    missing_neighbour,
    mount_without_volume,
    no_ceph_cluster,
    no_node,
    pod_port_clash,
    removed_api,
    selector_mismatch,
    startup_cycle,
    too_few_domains,
    two_network_backends,
    unknown_field,
    unknown_host,
    unknown_kind,
    unknown_option,
    unknown_rule,
    wait_without_rights,
)
from constructs_lib.checks.rule import Rule, printable, silenced, some
from constructs_lib.k8s.types import Manifest
from constructs_lib.model.objects import Model
from constructs_lib.model.ref import Ref
from constructs_lib.spec.errors import Severity

RULES: tuple[Rule, ...] = (
    duplicate_object.check,
    removed_api.check,
    invalid_name.check,
    selector_mismatch.check,
    unknown_kind.check,
    unknown_field.check,
    mount_without_volume.check,
    missing_key.check,
    empty_service.check,
    missing_job.check,
    expiring_job.check,
    startup_cycle.check,
    wait_without_rights.check,
    pod_port_clash.check,
    host_port_clash.check,
    claimed_twice.check,
    two_network_backends.check,
    no_ceph_cluster.check,
    invalid_option.check,
    literal_secret.check,
    unknown_option.check,
    deprecated_option.check,
    no_node.check,
    too_few_domains.check,
    unknown_host.check,
    missing_neighbour.check,
    unknown_rule.check,
)


class Finding(NamedTuple):
    """One mistake, with every object that shows it."""

    rule: str
    severity: Severity
    objects: list[Ref]
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{some(self.objects, 1)}: {self.message} [{self.rule}]\n  {self.remedy}"


def findings(model: Model) -> list[Finding]:
    """What the rules find and no annotation silences, errors first."""
    found: list[Finding] = []
    for rule in RULES:
        objects: dict[tuple[Severity, str], dict[Ref, None]] = {}
        for ref, message, severity in rule.find(model):
            if rule.id not in silenced(model.objects[ref]):
                objects.setdefault((severity or rule.severity, printable(message)), {})[ref] = None
        found += (Finding(rule.id, key[0], list(refs), key[1], rule.remedy) for key, refs in objects.items())
    return sorted(found, key=lambda finding: finding.severity)


def run(manifests: Sequence[Manifest]) -> list[Finding]:
    try:
        return findings(Model(manifests))
    except (AttributeError, LookupError, TypeError, ValueError):
        # A patch or a site's own object can have any shape. Synthesis pays to find out only when one does.
        from constructs_lib.model.shapes import readable

        return findings(Model(readable(manifests)))
