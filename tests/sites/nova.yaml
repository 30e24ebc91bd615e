charts:
  nova:
    conf:
      DEFAULT: {cpu_allocation_ratio: 4.0}
    policy: {"os_compute_api:servers:create": "role:member"}
    api: {service: {node_port: 30774}, autoscale: {max: 6}}
    spiceproxy: {}
    serialproxy: {}
    archive: {}
    flavors:
      m1.small: {vcpus: 1, ram: 2048, disk: 20, properties: {"hw:cpu_policy": shared}}
    smoke_test: {}
    compute_ironic: {}
    compute:
      rbd: {}
      ssh: {}
      multipath: true
      migration_network: 198.51.100.0/24
      overrides:
        - {name: gpu, hosts: [cmp-07, cmp-08], conf: {DEFAULT: {reserved_host_memory_mb: 8192}}}
        - {name: Large_RAM, labels: {size: large}, conf: {DEFAULT: {ram_allocation_ratio: 1.0}}}
