"""Open vSwitch on the hosts."""
