"""A compute cloud. `cdk8s synth` writes it to dist/."""

from pathlib import Path

from cdk8s import App

from constructs_lib import (
    Cloud,
    Glance,
    Keystone,
    Libvirt,
    Mariadb,
    Memcached,
    Neutron,
    Nova,
    NovaSpec,
    Openvswitch,
    Placement,
    Rabbitmq,
    Toleration,
    Worker,
)

app = App()
cloud = Cloud(namespace="openstack", release="2026.1")

Mariadb(app, "mariadb", cloud=cloud)
Rabbitmq(app, "rabbitmq", cloud=cloud)
Memcached(app, "memcached", cloud=cloud)
Keystone(app, "keystone", cloud=cloud)
Placement(app, "placement", cloud=cloud)
Glance(app, "glance", cloud=cloud)
Openvswitch(app, "openvswitch", cloud=cloud)
Neutron(app, "neutron", cloud=cloud)
Libvirt(app, "libvirt", cloud=cloud)
Nova(app, "nova", NovaSpec(scheduler=Worker(replicas=3)), cloud=cloud)

app.with_(Toleration(key="dedicated", value="openstack", effect="NoSchedule"))

if __name__ == "__main__":
    # cdk8s would leave the files of charts that are gone, and kubectl would apply them.
    for earlier in Path(app.outdir).glob("*.k8s.yaml"):
        earlier.unlink()
    app.synth()
