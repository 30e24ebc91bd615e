charts:
  mariadb: {}
  backup:
    recipients: [age1ryq9c42vwpzmtxl4s5h45242q80nvrw9c59wjcfh0z6f2lrgjg3sryax7k]
    s3: {url: "https://s3.example.com", bucket: backups, folder: east, ca: {secret: s3-ca, key: ca.crt}}
    keep: 14
    databases: [keystone, nova]
    secrets: [ldap-password]
    restore: {file: openstack-20260101T023000Z.tar.age}
