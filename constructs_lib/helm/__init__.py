"""Turning the values of OpenStack-Helm's releases into a site."""
