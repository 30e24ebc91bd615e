from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.rabbitmq.spec import RabbitmqSpec


class Rabbitmq(SpecChart[RabbitmqSpec]):
    """RabbitMQ, as a single server."""

    chart_name = "rabbitmq"

    server: Component
    credentials: Component
