charts:
  cinder:
    backends:
      RBD_ssd: {type: rbd, pool: volumes-ssd}
      filer: {type: nfs, server: 192.0.2.20, path: /exports/cinder, mount_options: vers=4.1}
      local: {type: lvm, node: stor-01, network: 198.51.100.0/24}
      array:
        type: driver
        driver: cinder.volume.drivers.pure.PureISCSIDriver
        options: {san_ip: 192.0.2.30, pure_api_token: {secret: array, key: token}}
    volume_types:
      fast: {backend: RBD_ssd, description: Flash, properties: {multiattach: "<is> True"}}
      scratch: {backend: local, public: false}
    backup:
      target:
        type: s3
        url: https://s3.example.org
        access_key: {secret: backups, key: access}
        secret_key: {secret: backups, key: secret}
    purge: {}
    smoke_test: {}
