"""A service in Keystone: the Jobs that create its user and catalog entries, and the options that use them."""

from collections.abc import Mapping, Sequence

from constructs_lib.k8s.components import Job
from constructs_lib.k8s.parts import Part, Script
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cache import cache_servers
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.components import KeystoneUser, ServiceSpec
from constructs_lib.openstack.conf import Section
from constructs_lib.openstack.endpoints import KEYSTONE, Endpoint
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.service import Service
from constructs_lib.spec.errors import refuse


def auth_url(cloud: Cloud) -> str:
    return cloud.keystone.url or KEYSTONE.url(cloud)


def keystone_running(cloud: Cloud) -> Part:
    return Part() if cloud.keystone.url else KEYSTONE.wait


def admin_login(cloud: Cloud) -> dict[str, str]:
    """All but the password."""
    admin = cloud.keystone
    return {
        "auth_url": auth_url(cloud),
        "username": admin.admin_user,
        "project_name": admin.admin_project,
        "user_domain_name": admin.admin_domain,
        "project_domain_name": admin.admin_domain,
    }


def as_admin(
    service: Service[ServiceSpec], job: Job, key: str, module: str, settings: Json, parts: Sequence[Part] = ()
) -> Part:
    """A set-up Job whose script calls APIs through `scripts.api.Admin`. Returns the wait for it."""
    cloud, admin = service.cloud, service.cloud.keystone
    script = Script(module, {"admin": admin_login(cloud), "region": cloud.region, **settings})
    env = {"ADMIN_PASSWORD": admin.admin_password}
    return service.set_up(job, key, script, env, [keystone_running(cloud), *parts])


def catalog(service: Service[ServiceSpec], job: Job, entries: Mapping[str, tuple[str, Endpoint]]) -> Part:
    """Enter APIs in the catalog: for each service type, its name and endpoint."""
    cloud = service.cloud
    settings = {
        "services": [
            {"type": kind, "name": name, "urls": {"internal": at.url(cloud), "public": at.public_url(cloud)}}
            for kind, (name, at) in entries.items()
        ]
    }
    return as_admin(service, job, "ks_endpoints", "constructs_lib.openstack.scripts.catalog", settings)


class Account:
    """The service's own user."""

    def __init__(
        self,
        service: Service[ServiceSpec],
        spec: KeystoneUser,
        job: Job,
        roles: Sequence[str] = ("admin", "service"),
    ) -> None:
        self._service, self._spec = service, spec
        self.user = spec.user or service.name
        admin = service.cloud.keystone
        if (self.user.lower(), spec.domain.lower()) == (admin.admin_user.lower(), admin.admin_domain.lower()):
            raise refuse(f"`{self.user}` is the admin, whose password would be replaced", "keystone", "user")
        self.password = service.credential(spec.password, "keystone-password")
        settings = {
            "user": self.user,
            "project": spec.project,
            "domain": spec.domain,
            "roles": roles,
            "origin": self.password.origin,
        }
        script, own = "constructs_lib.openstack.scripts.user", Part(env={"PASSWORD": self.password})
        created = as_admin(service, job, "ks_user", script, settings, [own])
        self.waits = [*keystone_running(service.cloud).waits, *created.waits]

    @property
    def login(self) -> Section:
        """The options of keystoneauth's password plugin."""
        return {
            "auth_type": "password",
            "auth_url": auth_url(self._service.cloud),
            "username": self.user,
            "password": self.password,
            "project_name": self._spec.project,
            "user_domain_name": self._spec.domain,
            "project_domain_name": self._spec.domain,
        }

    def clients(self, **sections: Section) -> Need:
        """Sections with which the service calls others as this user, each with its further options."""
        return Need(waits=self.waits, conf={name: {**self.login, **more} for name, more in sections.items()})

    def checks_tokens(self, service_type: str) -> Need:
        """For an API behind keystonemiddleware."""
        cloud = self._service.cloud
        return self.clients(
            keystone_authtoken={
                "www_authenticate_uri": cloud.keystone.url or KEYSTONE.public_url(cloud),
                "region_name": cloud.region,
                "service_type": service_type,
                "service_token_roles_required": True,
                "memcached_servers": ",".join(cache_servers(cloud)),
                # Any pod can reach memcached, and could otherwise read tokens from it or forge them.
                "memcache_security_strategy": "ENCRYPT",
                "memcache_secret_key": self._service.credential(self._spec.cache_key, "cache-key"),
            }
        )


def internal(cloud: Cloud) -> Section:
    """Makes a keystoneauth adapter choose this region's internal endpoint."""
    return {"region_name": cloud.region, "valid_interfaces": "internal"}
