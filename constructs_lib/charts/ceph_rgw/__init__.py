"""Ceph's object gateway."""
