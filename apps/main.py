"""What `make synth` builds: the compute cloud, with the OSDs of its Ceph cluster and the scheduler."""

from apps.cloud import app, cloud
from constructs_lib import CephOsd, CephOsdSpec, KubernetesScheduler, OsdGroup, Toleration

DISK = "/dev/disk/by-path/pci-0000:3b:00.0-ata-2"

osds = CephOsdSpec(
    namespace="ceph",
    fsid="2f0b6a52-7c1e-4d55-9a43-0d6c1f3b8e77",
    mon_hosts=cloud.ceph.mon_hosts,
    groups=[OsdGroup(name=f"r{n}", rack=f"r{n}", hosts=[f"stor-0{n}"], devices=[DISK]) for n in (1, 2, 3)],
)
CephOsd(app, "ceph-osd", osds, cloud=cloud)
KubernetesScheduler(app, "kubernetes-scheduler", cloud=cloud)
app.with_(Toleration(key="dedicated", effect="NoSchedule"))

if __name__ == "__main__":
    app.synth()
