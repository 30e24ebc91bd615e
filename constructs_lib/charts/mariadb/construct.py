from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.mariadb.spec import MariadbSpec


class Mariadb(SpecChart[MariadbSpec]):
    """MariaDB, as a single server."""

    chart_name = "mariadb"

    server: Component
    credentials: Component
