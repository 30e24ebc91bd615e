"""Ceph run by Rook on three tainted storage nodes, holding the images, volumes and disks of a cloud."""

from cdk8s import App

from constructs_lib import (
    AntiAffinity,
    Ceph,
    CephCluster,
    CephObjectStore,
    CephPool,
    Cinder,
    Cloud,
    Compute,
    Glance,
    GlanceSpec,
    InRook,
    Nova,
    NovaSpec,
    RbdDisks,
    RbdStore,
    Rook,
    RookSpec,
    StorageNode,
    Toleration,
)

app = App()
cloud = Cloud(ceph=Ceph(rook=InRook(), pools={"vms": CephPool(device_class="ssd")}))
cluster = CephCluster(
    host_network=True,
    nodes=[StorageNode(name=f"stor-0{number}", devices=["sdb", "sdc", "nvme1n1"]) for number in (1, 2, 3)],
    object_stores=[CephObjectStore(name="s3")],
)
rook = Rook(app, "rook", RookSpec(crds="built-in", clusters=[cluster]), cloud=cloud)
rook.clusters.with_(Toleration(key="dedicated", value="storage", effect="NoSchedule"))
rook.clusters.with_(AntiAffinity(topology_key="topology.kubernetes.io/zone"))

Glance(app, "glance", GlanceSpec(stores={"rbd": RbdStore()}), cloud=cloud)
Cinder(app, "cinder", cloud=cloud)
Nova(app, "nova", NovaSpec(compute=Compute(rbd=RbdDisks())), cloud=cloud)

if __name__ == "__main__":
    app.synth()
