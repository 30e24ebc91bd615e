"""What runs in the pods that connect a cloud to Ceph."""
