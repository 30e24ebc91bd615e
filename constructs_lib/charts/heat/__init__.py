"""OpenStack Orchestration."""
