"""OpenStack's APIs, called as the cloud's admin."""

import os
from typing import Any

from keystoneauth1 import exceptions, session
from keystoneauth1.identity import v3

from constructs_lib.k8s.scripts.program import Settings, Stop, say


class Conflict(Stop):
    """What a call would create is there already, or in use."""


class Api:
    """One service's internal endpoint."""

    def __init__(self, login: Any, headers: dict[str, str] | None = None, **where: Any) -> None:
        self.login, self.headers, self.where = login, headers or {}, where

    def call(self, method: str, path: str, body: object = None, **query: str) -> Any:
        response = self.send(method, path, json=body, params=query, headers=dict(self.headers))
        return response.json() if response.content else None

    def send(self, method: str, path: str, **options: Any) -> Any:
        try:
            response = self.login.request(path, method, raise_exc=False, **options, **self.where)
        except exceptions.ClientException as error:
            raise Stop(f"{method} {path}: {error}") from None
        if not response.ok:
            # keystoneauth's own errors leave out the reasons of neutron, nova and cinder.
            kind = Conflict if response.status_code == 409 else Stop
            raise kind(f"{method} {path}: {response.status_code} {response.text}")
        return response


class Admin(Api):
    """Keystone, and the way to the other services."""

    def __init__(self, settings: Settings) -> None:
        auth = v3.Password(password=os.environ["ADMIN_PASSWORD"], **settings["admin"])
        login = session.Session(auth=auth, timeout=120, connect_retries=3)
        super().__init__(login, endpoint_override=settings["admin"]["auth_url"])
        self.region = settings["region"]

    def service(self, service_type: str, headers: dict[str, str] | None = None) -> Api:
        where = {"service_type": service_type, "interface": "internal", "region_name": self.region}
        return Api(self.login, headers, endpoint_filter=where)

    def ensure(self, kind: str, identity: dict[str, str], **fields: object) -> Any:
        """The Keystone object of this kind that has `identity`, created with `fields` if there is none."""
        if found := self.call("GET", f"/{kind}s", **identity)[f"{kind}s"]:
            return found[0]
        try:
            created = self.call("POST", f"/{kind}s", {kind: {**identity, **fields}})[kind]
        except Conflict:
            # Another service's Job has just created it.
            return self.call("GET", f"/{kind}s", **identity)[f"{kind}s"][0]
        say(f"{kind} {next(iter(identity.values()))} created")
        return created

    def ensure_user(self, name: str, domain_id: str, password: str) -> Any:
        """A user with this password. Setting a password revokes the user's tokens, so it is tried first."""
        # A service cannot change its own password, and a lock-out would take the cloud down.
        exempt = (
            "ignore_change_password_upon_first_use",
            "ignore_password_expiry",
            "ignore_lockout_failure_attempts",
        )
        user = self.ensure(
            "user",
            {"name": name, "domain_id": domain_id},
            password=password,
            options=dict.fromkeys(exempt, True),
        )
        trial = v3.Password(
            self.where["endpoint_override"], user_id=user["id"], password=password, unscoped=True
        )
        try:
            session.Session(auth=trial, timeout=120).get_token()
        except exceptions.Unauthorized:
            self.call("PATCH", f"/users/{user['id']}", {"user": {"password": password}})
            say(f"user {name} has a new password")
        return user
