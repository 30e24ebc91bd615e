cloud: {notifications: true}
charts:
  ceilometer:
    ipmi: {}
    event_alarms: true
    compute:
      overrides:
        - {name: busy, labels: {size: large}, conf: {polling: {batch_size: 200}}}
    polling:
      vcpus: {meters: [vcpus], interval: 3600}
    pipelines:
      billing: {match: [cpu, "volume.*"], publishers: [{secret: billing, key: url}]}
