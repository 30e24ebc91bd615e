"""Holding a Job back until its chart's new pods have replaced the old ones."""

from constructs_lib.k8s.chart import Chart
from constructs_lib.k8s.components import Job
from constructs_lib.k8s.names import INSTANCE
from constructs_lib.k8s.parts import Part, Pod, Process, Script
from constructs_lib.k8s.rbac import allow
from constructs_lib.k8s.workloads import job

_RIGHTS = allow(["list"], "deployments", "statefulsets", "daemonsets", "pods")


def rolled_out(chart: Chart) -> Part:
    """Workloads that update `OnDelete` do not count, since only their operator replaces their pods."""
    return Part(init=[Process(name="rolled-out", command=_waiting(chart))], rules=_RIGHTS)


def rollout_job(chart: Chart, spec: Job, key: str, component: str) -> Part:
    """A Job that completes when one component is rolled out. Returns the wait for it.

    Unlike a wait for the pods themselves, it holds nothing back when one of them is away later.
    """
    main = Process(command=_waiting(chart, f"component={component}"))
    return job(chart, spec, Pod(key=key, main=main, parts=[Part(rules=_RIGHTS)], memory="64Mi"))


def _waiting(chart: Chart, *more: str) -> Script:
    labels = [f"{INSTANCE}={chart.defaults.release_name}", f"application={chart.defaults.application}", *more]
    settings = {"selector": ",".join(labels), "version": chart.version}
    return Script("constructs_lib.k8s.scripts.rolled_out", settings)
