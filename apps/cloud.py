"""A compute cloud, with its disks in an existing Ceph cluster."""

from cdk8s import App

import constructs_lib as lib

app = App()
cloud = lib.Cloud(ceph=lib.Ceph(mon_hosts=["192.0.2.11", "192.0.2.12", "192.0.2.13"]))
for chart in (lib.Mariadb, lib.Rabbitmq, lib.Memcached, lib.Keystone, lib.Placement, lib.Glance, lib.Cinder):
    chart(app, chart.chart_name, cloud=cloud)
for host_chart in (lib.Openvswitch, lib.Neutron, lib.Libvirt):
    host_chart(app, host_chart.chart_name, cloud=cloud)
tiny = lib.Flavor(vcpus=1, ram=512, disk=1, properties={"hw_rng:allowed": "True"})
lib.Nova(app, "nova", lib.NovaSpec(flavors={"m1.tiny": tiny}), cloud=cloud)

if __name__ == "__main__":
    app.synth()
