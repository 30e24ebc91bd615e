cloud:
  domain: cloud.example.org
  edge: {gateway: {}, hosts: {horizon: dashboard.example.org}}
charts:
  gateway: {class_name: envoy, tls: {issuer: letsencrypt}, addresses: [192.0.2.80], annotations: {team: cloud}}
