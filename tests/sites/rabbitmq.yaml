charts:
  rabbitmq:
    conf: {log.console.level: warning}
    plugins: [rabbitmq_shovel]
    storage: {size: 20Gi, storage_class: fast}
