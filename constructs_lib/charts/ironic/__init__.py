"""OpenStack Bare Metal."""
