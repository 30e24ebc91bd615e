cloud:
  ceph:
    rook: {}
    pools: {gnocchi.metrics: {clients: [gnocchi]}}
charts:
  ceph-clients: {}
