cloud:
  ceph:
    mon_hosts: [192.0.2.11, 192.0.2.12, 192.0.2.13]
    admin_key: {secret: ceph-admin, key: key}
charts:
  ceph-rgw:
    conf:
      rgw_thread_pool_size: 256
      rgw_keystone_barbican_password: {secret: rgw-barbican}
    data_pool: {replicas: 3, failure_domain: rack, device_class: hdd}
    metadata_pools: {device_class: ssd}
    smoke_test: {}
