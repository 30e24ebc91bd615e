#!/bin/sh
# Stands in for the program whose name it has, and runs the host's own.
exec chroot /mnt/host /usr/bin/env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin "${0##*/}" "$@"
