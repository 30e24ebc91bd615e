#!/bin/sh
# Stands in for `sudo cinder-rootwrap CONFIG COMMAND...`, and runs the command as the caller.
shift 2
exec "$@"
