"""Run keystone's own rotation on a copy of a Secret's keys, and store the result."""

import base64
from pathlib import Path

from constructs_lib.k8s.scripts.kube import call, namespaced
from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.steps import run_steps


def main(settings: Settings) -> None:
    name, folder = settings["secret"], Path(settings["folder"])
    secret = call("GET", namespaced(f"secrets/{name}"))
    if "0" not in secret.get("data", {}):
        raise Stop(f"Secret {name} has no staged key `0`, so there is nothing to rotate to")
    for number, key in secret["data"].items():
        (folder / number).write_bytes(base64.b64decode(key))
    run_steps(settings)
    keys = {file.name: base64.b64encode(file.read_bytes()).decode() for file in folder.iterdir()}
    if keys == secret["data"]:
        raise Stop(
            f"keystone-manage rotated nothing in {folder}; does the site set another `key_repository`?"
        )
    # This fails if the Secret has changed since it was read.
    call("PUT", namespaced(f"secrets/{name}"), secret | {"data": keys})
    say(f"Secret {name} has {len(keys)} keys")


if __name__ == "__main__":
    run(main)
