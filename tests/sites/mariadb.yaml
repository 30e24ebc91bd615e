charts:
  mariadb:
    conf: {innodb_buffer_pool_size: 2G, slow_query_log: true}
    storage: {size: 50Gi, storage_class: fast}
