"""The database, queue, cache and Keystone: where they are, and the accounts on them."""

import re
import secrets
from typing import NamedTuple
from urllib.parse import quote

from constructs_lib.helm import options
from constructs_lib.helm.addresses import PARTS, fqdn, host, inner, inside, port, url_of
from constructs_lib.helm.components import fields
from constructs_lib.helm.draft import Hidden
from constructs_lib.helm.release import Release
from constructs_lib.helm.values import Key
from constructs_lib.spec.errors import Problem

_ELSEWHERE = "the chart signs in as its own user alone; this one stays as it is"


class Account(NamedTuple):
    endpoint: Key
    hosts: list[str]
    port: str
    user: Key
    password: Key
    path: str

    def url(self, scheme: str) -> Hidden:
        login = f"{self.user.take()}:{quote(self.password.take(), safe='')}"
        return Hidden(
            f"{scheme}://{','.join(f'{login}@{host}:{self.port}' for host in self.hosts)}/{self.path}"
        )


def _account(release: Release, name: str) -> Account:
    endpoint = release.at(f"endpoints.{name}")
    endpoint.mark("not supported", "no setting here does this")
    endpoint.at("auth").skip("it is another chart's account")
    endpoint.at("host_fqdn_override.default.tls").skip(
        "the chart checks the server, and shows no certificate"
    )
    hosts, pods = [host(release, endpoint)], endpoint.at("statefulset")
    count, prefix = pods.at("replicas").take(), pods.at("name").take()
    if pods.is_set and not fqdn(endpoint, "internal"):
        if not re.fullmatch(r"[1-9]\d?", count):
            raise pods.at("replicas").error("expected a number from 1 to 99")
        hosts = [f"{prefix}-{index}.{hosts[0]}" for index in range(int(count))]
    pods.mark("carried")
    own = endpoint.at("auth").child(release.name)
    path = inner(endpoint, "path").take().removeprefix("/")
    return Account(endpoint, hosts, port(endpoint), own.at("username"), own.at("password"), path)


def _server(release: Release, account: Account, part: str, field: str) -> bool:
    """Make its server the cloud's. False if another chart has brought another."""
    wanted = {field: account.hosts if field == "hosts" else account.hosts[0], "port": account.port}
    if any(release.draft.get(("cloud", part, name)) not in (None, value) for name, value in wanted.items()):
        return False
    for name, value in wanted.items():
        release.put(("cloud", part, name), value, account.endpoint)
    admin(release, account.endpoint.at("auth.admin"), part)
    if release.at(f"tls.{'oslo_db' if part == 'database' else 'oslo_messaging'}").on():
        secret = release.at("secrets.tls.ca").take() or release.at("secrets.tls.client.CHART").take()
        if not release.draft.get(("cloud", part, "tls")):
            release.put(("cloud", part, "tls", "secret"), secret or f"{release.name}-client")
        release.note(account.endpoint, "pods check the server's certificate, and show none of their own")
    return True


def admin(release: Release, login: Key, part: str) -> None:
    release.carry(f"cloud.{part}.admin_user", login.at("username"))
    release.hide(f"cloud.{part}.admin_password", login.at("password"))


def _own_url(release: Release, job: str, key: Key) -> None:
    """The Job would reset the password that the URL holds, or work on another server."""
    release.put(f"{job}.enabled", False)
    release.note(key, f"the service connects by a URL of its own, so `{job}` is off")


def database(release: Release) -> None:
    names = {release.name: ("oslo_db", "database.connection")}
    if release.name == "nova":
        old = release.at("endpoints.oslo_db_api")
        older = (
            old.is_set
            and release.values.complete
            and "oslo_db_cell1" not in release.values.given["endpoints"]
        )
        if old.is_set and not older:
            old.refuse("only older charts read this; for one of them, import `helm get values --all`")
        names = {
            "nova": ("oslo_db_api" if older else "oslo_db", "api_database.connection"),
            "nova_cell1": ("oslo_db" if older else "oslo_db_cell1", "database.connection"),
            "nova_cell0": ("oslo_db_cell0", ""),
        }
    elif release.name == "placement":
        names["placement"] = ("oslo_db", "placement_database.connection")
    elif release.name == "gnocchi":
        driver = release.at("conf.gnocchi.indexer.driver").take()
        names["gnocchi"] = ("oslo_db_postgresql" if driver == "postgresql" else "oslo_db", "indexer.url")
    accounts = {name: _account(release, endpoint) for name, (endpoint, _) in names.items()}
    logins = {name: (each.hosts, each.port, each.user.take()) for name, each in accounts.items()}
    if logins.get("nova_cell0") != logins.get("nova_cell1"):
        raise accounts["nova_cell0"].endpoint.error("cell0 must have the server and the user of cell1")
    for name, account in accounts.items():
        option, scheme = names[name][1], inner(account.endpoint, "scheme").take()
        written = release.at(f"conf.CHART.{option}")
        alike = logins[name] == next(iter(logins.values())) and scheme.startswith("mysql")
        if alike and _server(release, account, "database", "host"):
            release.carry("database.user", account.user)
            if account.path != name:
                release.put(("database", "names", name), account.path, account.endpoint.at("path"))
        elif option and not written.is_set:
            options.default(release, option, account.url(scheme), account.endpoint)
            _own_url(release, "db_init", account.endpoint)
        if alike or not release.draft.get(release.target("database.password")):
            release.hide("database.password", account.password)
        # Null tells upstream that the URL comes from a file of the user's.
        if option and (written.is_set or (written.value is None and written.default == "")):
            _own_url(release, "db_init", written)


def queue(release: Release) -> None:
    account = _account(release, "oslo_messaging")
    written = release.at("conf.CHART.DEFAULT.transport_url")
    release.carry("queue.user", account.user)
    release.put("queue.vhost", account.path, account.endpoint.at("path"))
    release.hide("queue.password", account.password)
    # Upstream's `rabbit_quorum_queues` is a misspelling, so its queues are classic unless the user saw to it.
    release.put("cloud.queue.quorum_queues", False)
    if _server(release, account, "queue", "hosts"):
        management = account.endpoint.at("port.http.default")
        if management.changed:
            scheme = "https" if release.at("tls.oslo_messaging").on() else "http"
            release.put("cloud.queue.management_url", f"{scheme}://{account.hosts[0]}:{management.take()}")
        account.endpoint.at("port.https").skip("the management API is on 15671 with TLS")
    elif not written.is_set:
        options.default(release, "DEFAULT.transport_url", account.url("rabbit"), account.endpoint)
        _own_url(release, "rabbit_init", account.endpoint)
    if written.is_set:
        _own_url(release, "rabbit_init", written)


def cache(release: Release) -> None:
    endpoint = release.at("endpoints.oslo_cache")
    if endpoint.is_set:
        release.put("cloud.cache.port", port(endpoint), endpoint)
        if host(release, endpoint) != inside(release, "memcached"):
            release.put("cloud.cache.hosts", [host(release, endpoint)], endpoint)


def identity(release: Release, *, has_keystone: bool) -> None:
    endpoint = release.at("endpoints.identity")
    endpoint.at("auth").skip(_ELSEWHERE)
    login = endpoint.at("auth.admin")
    admin(release, login, "keystone")
    release.carry("cloud.region", login.at("region_name"))
    release.carry("cloud.keystone.admin_project", login.at("project_name"))
    if _domain(login).lower() != "default":
        release.carry("cloud.keystone.admin_domain", login.at("user_domain_name"))
    url = url_of(release, endpoint, "internal") + inner(endpoint, "path").take()
    if url != f"http://{inside(release, 'keystone-api')}:5000/v3":
        if not has_keystone:
            release.put("cloud.keystone.url", url, endpoint)
        for name in PARTS if has_keystone else ():
            if (given := inner(endpoint, name)).changed:
                given.refuse("inside the cluster, keystone is http://keystone-api:5000/v3")
    if "keystone" not in fields(release.name):
        return
    own = endpoint.at("auth").child("swift" if release.name == "ceph-rgw" else release.name)
    for name, field in (("username", "user"), ("project_name", "project"), ("user_domain_name", "domain")):
        release.carry(f"keystone.{field}", own.at(name))
    _domain(own)
    own.at("role").skip("the user keeps its roles")
    own.at("region_name").skip("the region is the admin's")
    release.hide("keystone.password", own.at("password"))
    # Where none is given, upstream too draws a new one each time: it only seals a cache.
    key = release.at("endpoints.oslo_cache.auth.memcache_secret_key")
    release.put("keystone.cache_key", Hidden(key.take() or secrets.token_hex(32)), key)


def guard_assumed(release: Release) -> None:
    """With the real admin's password and a guessed one for the service, a Job would lock the service out."""
    if not release.assumed:
        return
    paths = ", ".join(".".join(map(str, each)) for each in release.assumed)
    message = f"upstream's default passwords are assumed, so check that `--set` gave no others: {paths}"
    release.draft.notes.append(Problem((release.name,), message))
    for part, job in (("database", "db_init"), ("queue", "rabbit_init"), ("keystone", "ks_user")):
        own, root = (
            (release.draft.get(release.target(place)) or {}).get(field)
            for place, field in ((part, "password"), (f"cloud.{part}", "admin_password"))
        )
        if own and root and root.changed and not own.changed and job in fields(release.name):
            release.put(f"{job}.enabled", False)
            release.note(own.origins[0], f"is not given, so `{job}` is off, lest it reset this password")


def _domain(login: Key) -> str:
    users, projects = login.at("user_domain_name"), login.at("project_domain_name")
    if users.take().lower() != projects.take().lower():
        raise projects.error("a user and its project must be in one domain")
    return users.take()
