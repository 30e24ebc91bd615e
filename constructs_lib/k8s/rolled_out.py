"""Holding a Job back until its chart's new pods have replaced the old ones."""

from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.names import INSTANCE
from constructs_lib.k8s.parts import Part, Process, Script
from constructs_lib.k8s.rbac import allow


def rolled_out(chart: Chart) -> Part:
    """Workloads that update `OnDelete` do not count, since only their operator replaces their pods."""
    defaults = chart.defaults
    settings = {
        "selector": f"{INSTANCE}={defaults.release_name},application={defaults.application}",
        "version": chart.version,
    }
    wait = Process(name="rolled-out", command=Script("constructs_lib.k8s.scripts.rolled_out", settings))
    return Part(init=[wait], rules=allow(["list"], "deployments", "statefulsets", "daemonsets", "pods"))
