"""Serving a WSGI application with uwsgi."""

from collections.abc import Sequence

from constructs_lib.k8s.names import address
from constructs_lib.k8s.parts import Health, Process
from constructs_lib.openstack.cloud import Cloud

DRAIN = {"sleep": {"seconds": 5}}
"""Keeps a stopping pod serving until every node has taken it out of the Service."""


def uwsgi(
    cloud: Cloud, module: str, port: int, processes: int, health: str, arguments: Sequence[str]
) -> Process:
    command = [
        "uwsgi",
        f"--module={module}:application",
        f"--http-socket={address(cloud.any_address, port)}",
        f"--processes={processes}",
        "--master",
        "--need-app",
        "--lazy-apps",
        "--enable-threads",
        "--thunder-lock",
        "--die-on-term",
        # On SIGTERM, finish the requests in progress.
        "--hook-master-start=unix_signal:15 gracefully_kill_them_all",
        # Tokens and catalogs make large headers.
        "--buffer-size=65535",
        # uwsgi closes each connection, and clients that are not told so fail on their next request.
        "--add-header=Connection: close",
        *arguments,
    ]
    answers = {"httpGet": {"path": health, "port": port}}
    return Process(
        command=command, ports={"http": port}, health=Health(ready=answers, alive=answers), pre_stop=DRAIN
    )
