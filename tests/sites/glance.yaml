charts:
  glance:
    stores:
      file: {type: file, shared: true, storage: {size: 100Gi, storage_class: nfs}}
      Ceph_ssd: {type: rbd, options: {rbd_thin_provisioning: true}}
      swift: {type: swift}
      s3:
        type: s3
        url: https://s3.example.org
        access_key: {secret: images, key: access}
        secret_key: {secret: images, key: secret}
    default_store: Ceph_ssd
    images:
      Debian 13: {url: "https://images.example.org/debian-13.qcow2", properties: {os_distro: debian}}
    smoke_test: {}
