"""OpenStack Telemetry."""
