charts:
  openvswitch:
    server:
      other_config: {n-handler-threads: 4}
      overrides:
        - {name: offload, labels: {nic: smart}, other_config: {hw-offload: true}}
