"""A service's databases: the Job that creates them, and the options with which pods reach them."""

from collections.abc import Mapping, Sequence

from constructs_lib.k8s.components import Job
from constructs_lib.k8s.names import address
from constructs_lib.k8s.parts import Part, Script
from constructs_lib.openstack.components import DatabaseUser, ServiceSpec
from constructs_lib.openstack.conf import Encoded, late
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.servers import authority, database_server
from constructs_lib.openstack.service import Service
from constructs_lib.spec.errors import not_among, refuse

PASSWORD_FILE = "database.cnf"
AUTHORITY_FILE = "database-ca.crt"
NOT_ASCII = "^ -~"
"""PyMySQL sends a password as Latin-1, and the server hashes it as UTF-8."""


def database(
    service: Service[ServiceSpec],
    account: DatabaseUser,
    job: Job,
    sections: Mapping[str, str],
    *,
    more: Sequence[str] = (),
    option: str = "connection",
) -> Need:
    """`sections` gives the database of each config section, and `more` the others to create."""
    port, server = service.cloud.database.port, database_server(service.cloud)
    tls = service.cloud.database.tls
    names = {name: account.names.get(name, name) for name in (*sections.values(), *more)}
    for unknown in sorted(account.names.keys() - names.keys()):
        raise refuse(not_among(unknown, names, "database"), "database", "names", unknown)
    user, host = account.user or service.name, server.hosts[0]
    if user == server.admin_user:
        raise refuse(f"`{user}` is the server's admin, whose password would be replaced", "database", "user")
    password = service.credential(account.password, "database-password")
    running = server.waits
    settings = {
        "host": host,
        "port": port,
        "admin": server.admin_user,
        "user": user,
        "databases": list(names.values()),
        "origin": password.origin,
        "forbidden": NOT_ASCII,
    }
    script = Script("constructs_lib.openstack.scripts.database", settings)
    env = {"ADMIN_PASSWORD": server.admin_password, "PASSWORD": password, **authority(tls, "mariadb")}
    created = service.set_up(job, "db_init", script, env, [Part(waits=running)])
    # With the password in a file of its own, no URL in a log, an error or nova's cell mappings can leak it.
    query = f"charset=utf8&read_default_file=/etc/{service.name}/{PASSWORD_FILE}"
    query += f"&ssl_ca=/etc/{service.name}/{AUTHORITY_FILE}" if tls else ""
    return Need(
        waits=[*running, *created.waits],
        files={
            PASSWORD_FILE: late("[client]\npassword = ", Encoded(password, "mysql", NOT_ASCII), "\n"),
            **authority(tls, "mariadb", AUTHORITY_FILE),
        },
        conf={
            section: {option: f"mysql+pymysql://{user}@{address(host, port)}/{names[name]}?{query}"}
            for section, name in sections.items()
        },
    )
