from constructs_lib.cdk.chart import Component, SpecChart
from constructs_lib.charts.libvirt.spec import LibvirtSpec


class Libvirt(SpecChart[LibvirtSpec]):
    """libvirt and QEMU on the hypervisors."""

    chart_name = "libvirt"

    libvirt: Component
    credentials: Component
