"""OpenStack Dashboard."""
