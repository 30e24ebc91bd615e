"""OpenStack Key Manager."""
