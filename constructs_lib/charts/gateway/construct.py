from constructs_lib.cdk.chart import SpecChart
from constructs_lib.charts.gateway.spec import GatewaySpec


class Gateway(SpecChart[GatewaySpec]):
    """The Gateway in front of the public APIs."""

    chart_name = "gateway"
