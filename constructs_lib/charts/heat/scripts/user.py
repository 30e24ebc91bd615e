"""Create a user that has no project, with its roles on its domain."""

from constructs_lib.k8s.scripts.program import Settings, run, say
from constructs_lib.openstack.scripts.api import Admin
from constructs_lib.openstack.scripts.passwords import checked


def main(settings: Settings) -> None:
    keystone = Admin(settings)
    domain = keystone.ensure("domain", {"name": settings["domain"]})
    user = keystone.ensure_user(settings["user"], domain["id"], checked("PASSWORD", settings["origin"]))
    for name, granted in settings["roles"].items():
        role = keystone.ensure("role", {"name": name})
        if granted:
            keystone.call("PUT", f"/domains/{domain['id']}/users/{user['id']}/roles/{role['id']}")
    say(f"user {settings['user']} is ready")


if __name__ == "__main__":
    run(main)
