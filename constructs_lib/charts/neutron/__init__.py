"""OpenStack Networking."""
