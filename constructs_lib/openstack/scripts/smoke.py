"""Read from a service's API, which takes its catalog entry, a token check and its database."""

from constructs_lib.k8s.scripts.program import Settings, run, say
from constructs_lib.openstack.scripts.api import Admin


def read_paths(settings: Settings) -> None:
    admin = Admin(settings)
    for service_type, paths in settings["paths"].items():
        for path in paths:
            admin.service(service_type).call("GET", path)
            say(f"{service_type} answers GET {path}")


if __name__ == "__main__":
    run(read_paths)
