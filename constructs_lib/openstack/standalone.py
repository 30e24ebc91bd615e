"""What the single servers of the database and the queue share."""

from msgspec.structs import replace

from constructs_lib.k8s import workloads
from constructs_lib.k8s.certificates import Tls, certificate
from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.components import Daemon, Exposure, SecretRef
from constructs_lib.k8s.parts import Part, Pod, secret_files, volume
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cloud import Cloud

MARIADB_IMAGE = "docker.io/library/mariadb:11.4.8"
CERTIFICATES = "/etc/certificates"
START = "/opt/start/start"
"""The chart's `scripts/start.sh`."""


def admin(chart: Chart, user: str | SecretRef, password: SecretRef, default: SecretRef) -> Part:
    """The variables from which the script sets the admin. The default Secret is generated."""
    if password == default:
        chart.credential(None, password.secret)
    return Part(env={"ADMIN_USER": user, "ADMIN_PASSWORD": password, "ADMIN_ORIGIN": password.origin})


def standalone(
    chart: Chart, spec: Daemon, pod: Pod, service: str, service_fields: Json | None = None
) -> None:
    """One pod behind a Service.

    Its name and labels are not those of OpenStack-Helm or an operator, whose servers it must not replace.
    """
    script = chart.executable(f"constructs_lib.charts.{chart.name}.scripts.start.sh", ["start"])
    parts = [*pod.parts, Part(volumes=[volume("/opt/start", script, read_only=True)])]
    pod = replace(pod, name=f"{chart.name}-standalone", label="standalone", parts=parts)
    # In order, a pod that never got ready would block the update that repairs it.
    workloads.stateful_set(chart, spec, pod, service=chart.name, fields={"podManagementPolicy": "Parallel"})
    workloads.service(chart, pod, Exposure(), name=service, fields=service_fields)


def serves_tls(chart: Chart, cloud: Cloud, tls: Tls | None, service: str) -> Part:
    """The certificate for the chart's Service, in `CERTIFICATES`."""
    if not tls:
        return Part()
    secret = certificate(chart, "server", tls, chart.name, [cloud.host(service)])
    return Part(volumes=[secret_files(secret, CERTIFICATES)])
