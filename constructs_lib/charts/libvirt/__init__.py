"""libvirt and QEMU on the hypervisors."""
