"""Create the admin, and the Secret with its `clouds.yaml`.

keystone tries the password before it sets it, so a rerun revokes no token.
"""

import yaml

from constructs_lib.k8s.scripts.credentials import create_secret
from constructs_lib.k8s.scripts.kube import call, namespaced
from constructs_lib.k8s.scripts.program import Settings, run
from constructs_lib.openstack.scripts.passwords import checked
from constructs_lib.openstack.scripts.steps import run_steps


def main(settings: Settings) -> None:
    password = checked("OS_BOOTSTRAP_PASSWORD", settings["origin"])
    run_steps(settings)
    for cloud in settings["clouds"].values():
        cloud["auth"]["password"] = password
    name, data = settings["secret"], {"clouds.yaml": yaml.safe_dump({"clouds": settings["clouds"]})}
    if not create_secret(name, settings["metadata"], data):
        call("PATCH", namespaced(f"secrets/{name}"), {"stringData": data})


if __name__ == "__main__":
    run(main)
