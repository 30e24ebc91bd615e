from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.rook.spec import RookSpec


class Rook(SpecChart[RookSpec]):
    """The Rook operator, and the Ceph clusters that it runs."""

    chart_name = "rook"

    crds: Component
    operator: Component
    clusters: Component
