"""The Rook operator, and the Ceph clusters that it runs."""
