charts:
  aodh:
    alarm_cleaner: {after_days: 30}
    smoke_test: {}
