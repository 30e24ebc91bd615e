cloud: {domain: cloud.example.org, edge: {gateway: {}}}
charts:
  gateway: {class_name: envoy}
