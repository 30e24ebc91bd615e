from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.ceph_osd.spec import CephOsdSpec


class CephOsd(SpecChart[CephOsdSpec]):
    """Ceph's storage daemons, one pod for each disk."""

    chart_name = "ceph-osd"

    osd: Component
    post_apply: Component
