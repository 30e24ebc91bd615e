"""Kubernetes vocabulary. It knows no chart."""
