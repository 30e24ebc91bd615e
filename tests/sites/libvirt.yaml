charts:
  libvirt:
    ceph_secrets:
      3f0133e4-8384-4743-9473-fecacc095c74: {secret: other-ceph, key: key}
    libvirt:
      libvirtd: {log_level: 2}
      qemu: {max_files: 32768}
      overrides:
        - {name: large, labels: {size: large}, qemu: {hugetlbfs_mount: [/dev/hugepages, /dev/hugepages1G]}}
