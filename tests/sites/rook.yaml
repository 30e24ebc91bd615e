charts:
  rook:
    namespace: rook-system
    crds: built-in
    operator:
      settings: {ROOK_LOG_LEVEL: DEBUG}
    clusters:
      - namespace: ceph-a
        dashboard: true
        encrypted: true
        host_network: true
        public_networks: [192.0.2.0/24]
        cluster_networks: [198.51.100.0/24]
        nodes:
          - {name: stor-01, devices: [sdb, /dev/disk/by-id/nvme-1], extra: {config: {deviceClass: ssd}}}
          - {name: stor-02, device_filter: "^sd[b-z]"}
        conf: {global: {osd_pool_default_size: 3}}
        placement:
          all: {tolerations: [{key: storage, operator: Exists}]}
        resources: {osd: {limits: {memory: 8Gi}}}
        extra: {crashCollector: {daysToRetain: 30}}
        block_pools:
          - {name: mirrored, mirroring: image, device_class: ssd, parameters: {compression_mode: none}}
          - {name: coded, erasure_code: {data: 4, coding: 2}, failure_domain: rack}
        filesystems:
          - name: shared
            data_pools: [{name: replicated}, {name: coded, erasure_code: {data: 2, coding: 1}}]
            resources: {requests: {memory: 4Gi}}
        nfs: [{name: exports, servers: 2}]
        rbd_mirrors: [{name: mirror}]
        clients:
          - {name: monitoring, caps: {mon: allow r, mgr: allow r}, key_type: aes}
        object_stores: [{name: s3, tls_secret: s3-tls}]
        object_store_users:
          - {name: ops, store: s3, display_name: Operators, capabilities: {usage: read}, max_size: 1Ti}
        bucket_classes: [{name: buckets, store: s3}]
        bucket_claims:
          - {name: logs, storage_class: buckets, max_objects: 1000}
          - {name: dumps, storage_class: buckets, bucket: database-dumps, namespace: ceph-b}
      - namespace: ceph-b
        all_nodes: true
        all_devices: true
        object_realms: [{name: world}, {name: other, pull_from: "https://s3.example.org"}]
        object_zone_groups: [{name: europe, realm: world}]
        object_zones: [{name: paris, zone_group: europe, endpoints: ["https://paris.example.org"]}]
        object_stores: [{name: multisite, zone: paris}]
