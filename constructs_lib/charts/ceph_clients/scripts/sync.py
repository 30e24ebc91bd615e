"""Keep copies of the clients' keys and of the monitors' addresses, from Rook's namespace."""

import base64
import time
from collections.abc import Iterator
from pathlib import Path

from constructs_lib.k8s.scripts.kube import ApiError, find
from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.publish import publish, publish_key

READY = Path("/tmp/ready")


def mon_host(endpoints: str) -> str:
    """From Rook's `a=HOST:PORT,b=...`. A monitor on any port but 3300 speaks both protocols."""
    monitors = []
    # Rook writes them in any order.
    for each in sorted(endpoints.split(",")):
        host, _, port = each.partition("=")[2].rpartition(":")
        monitors.append(f"[v2:{host}:3300]" if port == "3300" else f"[v2:{host}:3300,v1:{host}:{port}]")
    return ",".join(monitors)


def from_rook(settings: Settings, path: str, key: str) -> str:
    found = find(f"/api/v1/namespaces/{settings['namespace']}/{path}") or {}
    value: str = found.get("data", {}).get(key, "")
    if not value:
        raise Stop(f"waiting for Rook to write {path} in {settings['namespace']}")
    return value


def copy_monitors(settings: Settings, source: str, target: str) -> None:
    conf = f"[global]\nmon_host = {mon_host(from_rook(settings, f'configmaps/{source}', 'data'))}\n"
    publish("configmaps", target, {"ceph.conf": conf}, settings["metadata"])


def copy_key(settings: Settings, source: str, target: str) -> None:
    key = base64.b64decode(from_rook(settings, f"secrets/{source}", "userKey"))
    publish_key(target, key, settings["metadata"])


def problems(settings: Settings) -> Iterator[str]:
    """Copy all that can be copied. Where a source is missing, its last copy stays."""
    for copy, names in ((copy_monitors, settings["configmaps"]), (copy_key, settings["secrets"])):
        for source, target in names.items():
            try:
                copy(settings, source, target)
            except (Stop, ApiError, OSError) as error:
                yield str(error)


def main(settings: Settings) -> None:
    said = ""
    while True:
        found = list(problems(settings))
        if found:
            READY.unlink(missing_ok=True)
        else:
            READY.touch()
        if (news := "\n".join(found) or "all copies are up to date") != said:
            say(said := news)
        time.sleep(10)


if __name__ == "__main__":
    run(main)
