charts:
  barbican:
    worker: {}
    old_encryption_keys: [{secret: barbican-2025, key: key}]
    smoke_test: {}
