"""The Job that creates a chart's credentials in the cluster, so that the output holds none."""

from constructs_lib.k8s.chart import Chart, Rendered
from constructs_lib.k8s.components import Job
from constructs_lib.k8s.names import GENERATED
from constructs_lib.k8s.objects import KEEP
from constructs_lib.k8s.parts import Part, Pod, Process, Script
from constructs_lib.k8s.rbac import allow
from constructs_lib.k8s.types import Json
from constructs_lib.k8s.workloads import job


def secret_metadata(chart: Chart) -> Json:
    """For a Secret that a Job creates. It has no `instance` label, by which Argo CD would claim it."""
    return {"labels": {GENERATED: chart.name}, "annotations": KEEP}


def with_credentials(chart: Chart, spec: Job) -> Rendered:
    """The chart's objects, with a Job for what `Chart.credential` has promised.

    Nothing waits for this Job: the kubelet holds a container back until its Secrets exist.
    """
    if chart.generated:
        settings = {"secrets": chart.generated, "metadata": secret_metadata(chart)}
        script = Script("constructs_lib.k8s.scripts.credentials", settings)
        main = Process(command=script, image=chart.defaults.python_image)
        # It cannot read or change a Secret, not even its own.
        rights = Part(rules=allow(["create"], "secrets"))
        pod = Pod(key="credentials", main=main, parts=[rights], memory="64Mi")
        job(chart, spec, pod, creates=sorted(chart.generated))
    return chart.objects()
