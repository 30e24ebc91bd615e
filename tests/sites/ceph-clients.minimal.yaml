cloud:
  ceph:
    rook: {}
    keys: {rgw: {secret: ceph-client-rgw, key: key}}
    pools: {gnocchi.metrics: {clients: [gnocchi]}}
charts:
  ceph-clients: {}
