charts:
  ironic:
    conductor: {network: 198.51.100.0/24}
    cleaning_network:
      {physical_network: ironic, cidr: 198.51.100.0/24, first: 198.51.100.100, last: 198.51.100.200}
    smoke_test: {}
