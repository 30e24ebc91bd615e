from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.ceph_rgw.spec import CephRgwSpec


class CephRgw(SpecChart[CephRgwSpec]):
    """Ceph's object gateway, with S3 and Swift."""

    chart_name = "ceph-rgw"

    rgw: Component
    storage_init: Component
    s3_admin: Component
    credentials: Component
    ks_user: Component
    ks_endpoints: Component
    smoke_test: Component
