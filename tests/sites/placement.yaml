charts:
  placement:
    smoke_test: {}
