from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.memcached.spec import MemcachedSpec


class Memcached(SpecChart[MemcachedSpec]):
    """memcached."""

    chart_name = "memcached"

    server: Component
