"""OpenStack Block Storage."""
