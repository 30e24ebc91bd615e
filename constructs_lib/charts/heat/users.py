"""The two users that heat's engine has beside the service's own."""

from constructs_lib.charts.heat.spec import HeatSpec, StackDomainUser, Trustee
from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.parts import Part
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.conf import Section
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import as_admin, auth_url
from constructs_lib.openstack.service import Service
from constructs_lib.spec.errors import refuse


def stack_domain(heat: Service[HeatSpec]) -> Need:
    spec = heat.spec.domain_user
    password = heat.credential(spec.password, "domain-password")
    # heat gives the second role to the users that it creates.
    roles = {"admin": True, "heat_stack_user": False}
    created = _create(heat, spec, "domain_user", spec.domain, roles, password)
    options: Section = {
        "stack_user_domain_name": spec.domain,
        "stack_domain_admin": spec.user,
        "stack_domain_admin_password": password,
    }
    return Need(waits=created.waits, conf={"DEFAULT": options})


def trustee(heat: Service[HeatSpec]) -> Need:
    """It has no role of its own, only those that a trust lends it."""
    spec, domain = heat.spec.trusts, heat.spec.keystone.domain
    password = heat.credential(spec.password, "trustee-password")
    created = _create(heat, spec, "trusts", domain, {}, password)
    options: Section = {
        "auth_type": "password",
        "auth_url": auth_url(heat.cloud),
        "username": spec.user,
        "password": password,
        "user_domain_name": domain,
    }
    return Need(waits=created.waits, conf={"trustee": options})


def _create(
    heat: Service[HeatSpec],
    job: StackDomainUser | Trustee,
    key: str,
    domain: str,
    roles: Json,
    password: SecretRef,
) -> Part:
    admin, own = heat.cloud.keystone, heat.spec.keystone
    own_password = heat.credential(own.password, "keystone-password")
    # Keystone ignores the case of names.
    taken = {
        (admin.admin_user.lower(), admin.admin_domain.lower()): admin.admin_password,
        ((own.user or "heat").lower(), own.domain.lower()): own_password,
    }
    if job.enabled and taken.get((job.user.lower(), domain.lower()), password) != password:
        message = f"`{job.user}` is the admin or heat's own user, whose password would be replaced"
        raise refuse(message, key, "user")
    settings = {"user": job.user, "domain": domain, "roles": roles, "origin": password.origin}
    script = "constructs_lib.charts.heat.scripts.user"
    return as_admin(heat, job, key, script, settings, [Part(env={"PASSWORD": password})])
