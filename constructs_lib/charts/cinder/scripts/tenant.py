"""Create the internal tenant. Its user has no password and no role: cinder only needs the two ids."""

from constructs_lib.k8s.scripts.program import Settings, run
from constructs_lib.openstack.scripts.api import Admin


def main(settings: Settings) -> None:
    keystone = Admin(settings)
    for kind in ("project", "user"):
        keystone.ensure(kind, settings["tenant"])


if __name__ == "__main__":
    run(main)
