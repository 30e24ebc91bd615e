charts:
  kubernetes-scheduler:
    api_server: https://192.0.2.10:6443
    feature_gates: {SchedulerQueueingHints: true}
    resources: {limits: {memory: 1Gi}}
    profiles:
      - name: default-scheduler
      - name: packing
        plugins: {score: {disabled: [{name: ImageLocality}]}}
        plugin_args:
          NodeResourcesFit: {scoringStrategy: {type: MostAllocated}}
    config:
      percentageOfNodesToScore: 50
      clientConnection: {qps: 100}
    anchor: {adopt: true, remove_on_stop: true}
