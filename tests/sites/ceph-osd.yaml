charts:
  ceph-osd:
    namespace: ceph
    fsid: 2f0b6a52-7c1e-4d55-9a43-0d6c1f3b8e77
    mon_hosts: ["2001:db8:1::11", "[2001:db8:1::12]:3300", mon3.example]
    public_network: 2001:db8:1::/64
    cluster_network: 2001:db8:2::/64
    conf:
      osd: {osd_scrub_begin_hour: 22}
    groups:
      - name: hdd
        rack: r1
        crush_location: {room: east}
        hosts: [stor-01, stor-02]
        devices:
          - /dev/disk/by-path/pci-0000:3b:00.0-ata-2
          - {path: /dev/disk/by-path/pci-0000:3b:00.0-ata-3, db: /dev/fast/db-3}
      - name: NVMe_r2
        rack: r2
        hosts: [stor-03]
        devices: [/dev/disk/by-path/pci-0000:5e:00.0-nvme-1]
        device_class: nvme
        encrypted: true
        conf:
          osd: {osd_memory_target: 8G}
        resources:
          requests: {cpu: 4, memory: 10Gi}
    post_apply: {failure_domain: room, timeout: 3600}
