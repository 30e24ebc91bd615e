"""OpenStack Identity."""
