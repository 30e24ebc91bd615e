"""The Kubernetes scheduler, as a static pod that an anchor keeps on each control-plane host."""
