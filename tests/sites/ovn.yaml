cloud:
  ovn: {members: 5}
charts:
  openvswitch: {}
  ovn:
    northbound: {storage_class: fast}
    southbound: {size: 10Gi}
    controller:
      tunnel_network: 198.51.100.0/24
      external_ids: {ovn-monitor-all: true}
      overrides:
        - {name: edge, labels: {l3-agent: enabled}, bridges: {external: {name: br-ex, interface: bond1}}}
  neutron:
    backend: ovn
    ovn_vpn_agent: {}
