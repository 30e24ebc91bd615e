"""Create a service's user in Keystone, with its project and roles."""

from constructs_lib.k8s.scripts.program import Settings, run, say
from constructs_lib.openstack.scripts.api import Admin
from constructs_lib.openstack.scripts.passwords import checked


def main(settings: Settings) -> None:
    keystone = Admin(settings)
    domain = keystone.ensure("domain", {"name": settings["domain"]})
    project = keystone.ensure("project", {"name": settings["project"], "domain_id": domain["id"]})
    user = keystone.ensure_user(settings["user"], domain["id"], checked("PASSWORD", settings["origin"]))
    for name in settings["roles"]:
        role = keystone.ensure("role", {"name": name})
        keystone.call("PUT", f"/projects/{project['id']}/users/{user['id']}/roles/{role['id']}")
    say(f"user {settings['user']} is ready")


if __name__ == "__main__":
    run(main)
