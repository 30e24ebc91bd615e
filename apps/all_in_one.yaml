# A small cloud on one node, which is also Kubernetes' control plane. Label it:
#   kubectl label node NAME openstack-control-plane=enabled openstack-compute-node=enabled openvswitch=enabled
cloud:
  release: "2026.1"
charts:
  mariadb: {}
  rabbitmq: {}
  memcached: {}
  keystone: {api: &one {replicas: 1}}
  placement: {api: *one}
  glance: {}
  openvswitch: {}
  neutron: {server: *one, rpc_server: *one}
  libvirt: {}
  nova:
    api: *one
    metadata: *one
    conductor: *one
    scheduler: *one
    novncproxy: *one
    flavors:
      m1.small: {vcpus: 1, ram: 2048, disk: 20}
  horizon:
    server: {replicas: 1, service: {node_port: 31000}}
mixins:
  - {type: toleration, key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
