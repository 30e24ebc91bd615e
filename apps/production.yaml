# A whole cloud in three zones: operators' clusters for the database and the queue, an external Ceph cluster,
# public endpoints behind a Gateway, and nodes that are tainted for OpenStack.
cloud:
  release: "2026.1"
  region: paris
  domain: cloud.example.org
  edge: {gateway: {}, hosts: {horizon: dashboard.example.org}}
  network_policies: {node_networks: [192.0.2.0/24]}
  database: {operator: galera}
  queue: {operator: broker}
  ceph:
    mon_hosts: [198.51.100.11, 198.51.100.12, 198.51.100.13]
    admin_key: {secret: ceph-admin, key: key}
    pools: {gnocchi.metrics: {clients: [gnocchi]}}
  barbican: true
  notifications: true
charts:
  gateway: {class_name: envoy, tls: {issuer: letsencrypt}}
  memcached: {}
  backup:
    recipients: [age1ryq9c42vwpzmtxl4s5h45242q80nvrw9c59wjcfh0z6f2lrgjg3sryax7k] # Put your own key here.
    s3: {url: "https://s3.example.org", bucket: openstack-backups}
  keystone:
    api: &three {replicas: 3}
  placement: {api: *three}
  glance:
    api: *three
    stores: {ceph: {type: rbd}}
  cinder:
    api: *three
    backends: {ceph: {type: rbd}}
    volume_types: {standard: {backend: ceph}}
  openvswitch: {}
  ovn: {}
  neutron:
    backend: ovn
    server: *three
  libvirt: {}
  nova:
    conf:
      DEFAULT: {cpu_allocation_ratio: 4.0}
    api: {autoscale: {min: 3, max: 9}}
    conductor: *three
    archive: {}
    compute:
      rbd: {}
      ssh: {}
      migration_network: 203.0.113.0/24
      overrides:
        - name: gpu
          labels: {accelerator: gpu}
          conf:
            DEFAULT: {reserved_host_memory_mb: 16384}
            pci: {device_spec: [{vendor_id: 10de, product_id: 20b5}]}
    flavors:
      m1.small: {vcpus: 1, ram: 2048, disk: 20}
      m1.large: {vcpus: 4, ram: 8192, disk: 80}
  heat: {}
  barbican: {}
  horizon: {}
  ceilometer: {}
  gnocchi: {}
  aodh: {}
mixins:
  - {type: toleration, key: dedicated, value: openstack, effect: NoSchedule}
  - {type: topology-spread, topology_key: topology.kubernetes.io/zone}
  - {type: anti-affinity, topology_key: topology.kubernetes.io/zone, required: true, only: {chart: keystone}}
