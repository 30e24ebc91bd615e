charts: {neutron: {}}
