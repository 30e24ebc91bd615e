"""Succeed if the metadata agent takes connections on the socket in the first argument.

A request would have to name a guest, or else be logged as an error.
"""

import socket
import sys

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as client:
        client.settimeout(8)
        client.connect(sys.argv[1])
