pod:
  labels:
    include_app_kubernetes_io: false
    default: {team: cloud}
conf:
  nova: {neutron: {metadata_proxy_shared_secret: shared}}
  overrides:
    nova_compute:
      hosts:
        - name: cmp-1
          conf: {nova: {DEFAULT: {reserved_host_memory_mb: 4096}}}
      labels:
        - label: {key: gpu, values: ["true"]}
          conf: {nova: {DEFAULT: {reserved_host_memory_mb: 8192}}}
endpoints:
  oslo_db: &database
    auth: {nova: {password: kept-as-it-is}}
  oslo_db_cell0: *database
  oslo_db_cell1: *database
