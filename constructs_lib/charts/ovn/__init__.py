"""OVN: its databases, northd and the controllers on the hosts."""
