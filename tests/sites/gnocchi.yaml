charts:
  gnocchi:
    storage: {type: file, size: 100Gi, storage_class: shared}
    resource_cleaner: {after_days: 400}
    smoke_test: {}
