"""The pools, keys and monitors with which a cloud uses Ceph."""
