"""Start the TFTP server on the host's address in the boot network, and on no other."""

import os
import re
from pathlib import Path

from constructs_lib.k8s.scripts.program import Settings, run
from constructs_lib.openstack.scripts.configure import address_in


def main(settings: Settings) -> None:
    root, network = settings["root"], settings["network"]
    address = address_in(network) if network else os.environ["HOST_IP"]
    # Some of ironic's boot configs give a file's whole path, but the server is confined to the folder.
    rules = Path("/tmp/tftp-map")
    rules.write_text(f"r ^{re.escape(root)}/ /\n")
    listen = f"[{address}]:69" if ":" in address else f"{address}:69"
    options = ["--foreground", "--address", listen, "--map-file", str(rules), "--secure", root]
    os.execv("/usr/sbin/in.tftpd", ["in.tftpd", *options])


if __name__ == "__main__":
    run(main)
