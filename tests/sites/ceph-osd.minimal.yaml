charts:
  ceph-osd:
    namespace: ceph
    fsid: 2f0b6a52-7c1e-4d55-9a43-0d6c1f3b8e77
    mon_hosts: [192.0.2.11, 192.0.2.12, 192.0.2.13]
    groups:
      - {name: hdd, rack: r1, hosts: [stor-01, stor-02], devices: [/dev/disk/by-path/pci-0000:3b:00.0-ata-2]}
