"""OpenStack Compute."""
