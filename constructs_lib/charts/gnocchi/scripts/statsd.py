"""Run gnocchi-statsd with a resource for this node.

Daemons that shared one would overwrite each other's counters, and each would drop the measures of a metric
that another had created.
"""

import os
import sys
import uuid
from pathlib import Path

from constructs_lib.k8s.scripts.program import Settings, run


def main(_: Settings) -> None:
    from gnocchi import statsd

    resource = uuid.uuid5(uuid.NAMESPACE_DNS, os.environ["NODE"])
    defaults = Path("/tmp/statsd.conf")
    defaults.write_text(f"[statsd]\nresource_id = {resource}\n")
    sys.argv[1:] = [f"--config-file={defaults}", "--config-file=/etc/gnocchi/gnocchi.conf"]
    statsd.start()


if __name__ == "__main__":
    run(main)
