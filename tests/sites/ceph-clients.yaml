cloud:
  ceph:
    mon_hosts: [192.0.2.11, 192.0.2.12]
    admin_key: {secret: ceph-admin, key: key}
    pools:
      volumes-ssd: {device_class: ssd, failure_domain: rack, replicas: 2}
charts:
  ceph-clients: {}
