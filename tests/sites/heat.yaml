cloud: {notifications: true}
charts:
  heat:
    conf:
      DEFAULT: {max_stacks_per_tenant: 200}
    purge: {after_days: 30}
    smoke_test: {}
