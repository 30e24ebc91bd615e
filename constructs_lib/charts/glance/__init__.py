"""OpenStack Image."""
