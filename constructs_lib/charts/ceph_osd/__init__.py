"""Ceph OSDs: one pod for each disk, restarted one failure domain at a time."""
