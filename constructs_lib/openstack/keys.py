"""A key that encrypts what a service keeps in its database."""

from collections.abc import Sequence
from typing import Literal

from constructs_lib.k8s import workloads
from constructs_lib.k8s.components import Job, SecretRef
from constructs_lib.k8s.credentials import secret_metadata
from constructs_lib.k8s.parts import Part, Pod, Process, Script
from constructs_lib.k8s.rbac import allow
from constructs_lib.openstack.components import ServiceSpec
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.service import Service


def encryption_key(
    service: Service[ServiceSpec],
    given: SecretRef | None,
    job: Job,
    db: Need,
    *,
    tables: Sequence[str],
    form: Literal["fernet", "hex32"],
) -> SecretRef:
    """The user's key, or else one that a Job creates once, and only while `tables` hold no row."""
    if given:
        return given
    key = SecretRef(secret=f"{service.name}-encryption-key", key="key")
    if job.enabled:
        settings = {
            "service": service.name,
            "secret": key.secret,
            "metadata": secret_metadata(service.chart),
            "tables": tables,
            "form": form,
        }
        main = Process(command=Script("constructs_lib.openstack.scripts.key", settings))
        pod = Pod(key="key_setup", main=main, parts=[db, Part(rules=allow(["create"], "secrets"))])
        workloads.job(service.chart, job, service.configured(pod), creates=[key.secret])
    return key
