from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.kubernetes_scheduler.spec import KubernetesSchedulerSpec


class KubernetesScheduler(SpecChart[KubernetesSchedulerSpec]):
    """kube-scheduler, as a static pod that an anchor keeps on each control-plane host."""

    chart_name = "kubernetes-scheduler"

    anchor: Component
