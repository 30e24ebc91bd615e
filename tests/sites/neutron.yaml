charts:
  neutron:
    image: registry.example.org/neutron:2026.1-plugins
    provider_networks:
      public: {mtu: 1500}
      storage: {mtu: 9000, project_vlans: [{first: 100, last: 199}]}
    networks:
      public:
        provider_network: public
        external: true
        subnets:
          public-v4: {cidr: 203.0.113.0/24, dhcp: false, pools: [{start: 203.0.113.100, end: 203.0.113.200}]}
    ovs_agent:
      tunnel_network: 198.51.100.0/24
      bridges:
        public: {name: br-ex, interface: bond1}
      overrides:
        - name: old
          labels: {generation: old}
          tunnel_network: 192.0.2.0/24
          bridges:
            public: {name: br-ex, interface: eno2}
            storage: {name: br-storage, interface: eno3}
    sriov_agent:
      devices:
        ens1f0: {network: storage, functions: 16, mtu: 9000}
    l2gw_agent: {switches: {rack1: "192.0.2.40:6632"}}
    bagpipe_bgp: {autonomous_system: 64512, peers: [192.0.2.1]}
    ironic_agent: {}
    smoke_test: {}
