"""What OpenStack services share."""
