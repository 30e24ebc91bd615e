"""Ceph OSDs in three racks, which join existing monitors and are upgraded one rack at a time."""

from cdk8s import App

from constructs_lib import CephOsd, CephOsdSpec, Disk, OsdGroup, Toleration

RACKS = {
    "r1": ["stor-01", "stor-02"],
    "r2": ["stor-03", "stor-04"],
    "r3": ["stor-05", "stor-06"],
}
# Every host has four disks, and an NVMe drive with a partition for the DB of each.
DISKS: list[str | Disk] = [
    Disk(
        path=f"/dev/disk/by-path/pci-0000:3b:00.0-ata-{bay}",
        db=f"/dev/disk/by-path/pci-0000:5e:00.0-nvme-1-part{bay}",
    )
    for bay in range(1, 5)
]

app = App()
spec = CephOsdSpec(
    namespace="ceph",
    fsid="2f0b6a52-7c1e-4d55-9a43-0d6c1f3b8e77",
    mon_hosts=["192.0.2.11", "192.0.2.12", "192.0.2.13"],
    public_network="192.0.2.0/24",
    cluster_network="198.51.100.0/24",
    groups=[OsdGroup(name=rack, rack=rack, hosts=hosts, devices=DISKS) for rack, hosts in RACKS.items()],
)
osds = CephOsd(app, "ceph-osd", spec)
osds.osd.with_(Toleration(key="dedicated", value="storage", effect="NoSchedule"))

if __name__ == "__main__":
    app.synth()
