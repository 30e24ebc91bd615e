"""The time-series database of OpenStack's telemetry."""
