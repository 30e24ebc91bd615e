"""What MariaDB is made of."""

from constructs_lib.charts.mariadb.spec import MariadbSpec
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.credentials import with_credentials
from constructs_lib.k8s.parts import Health, Pod, Process, empty_dir
from constructs_lib.k8s.storage import persistent
from constructs_lib.openstack.cloud import Cloud, Database
from constructs_lib.openstack.standalone import CERTIFICATES, START, admin, serves_tls, standalone
from constructs_lib.spec.errors import refuse

USER = 999
OPTIONS = {
    "character_set_server": "utf8mb4",
    "collation_server": "utf8mb4_general_ci",
    "innodb_buffer_pool_size": "512M",
    "local_infile": False,
    # On by default since 11.6, it fails transactions with an error that oslo.db does not retry.
    "loose_innodb_snapshot_isolation": False,
    "max_allowed_packet": "256M",
    "max_connections": 4096,
    "skip_name_resolve": True,
}
TLS_OPTIONS = {
    "require_secure_transport": True,
    "ssl_cert": f"{CERTIFICATES}/tls.crt",
    "ssl_key": f"{CERTIFICATES}/tls.key",
}


def render(spec: MariadbSpec, cloud: Cloud) -> Rendered:
    database = cloud.database
    if database.host or database.operator:
        raise refuse("contradicts `cloud.database`, which names another server; remove one of the two")
    chart = cloud.chart("mariadb", image=spec.image, user=USER)
    if spec.server.enabled:
        options = {**OPTIONS, **(TLS_OPTIONS if database.tls else {}), **spec.conf, "port": database.port}
        # The pod's user needs no password on the socket, so the probe holds while the Secret changes.
        statement = "SELECT 1 FROM mysql.innodb_table_stats LIMIT 1"
        # MariaDB reads a renewed certificate only when it is told to.
        statement += "; FLUSH LOCAL SSL" if database.tls else ""
        query = ["mariadb", "--user=mysql", f"--execute={statement}"]
        main = Process(
            name="mariadb",
            command=[START, *(_argument(name, each) for name, each in options.items() if each is not None)],
            ports={"mysql": database.port},
            volumes=[empty_dir("/run/mysqld")],
            # No liveness probe: it would kill a long recovery or upgrade, again and again.
            health=Health(ready={"exec": {"command": query}}),
        )
        parts = [
            admin(chart, database.admin_user, database.admin_password, Database().admin_password),
            serves_tls(chart, cloud, database.tls, "mariadb"),
            persistent(chart, "server", spec.storage, "mariadb-standalone", "/var/lib/mysql", size="10Gi"),
        ]
        pod = Pod(key="server", main=main, parts=parts, cpu="250m", memory="1Gi", grace=300)
        # OpenStack-Helm's Service has an address. So the API server refuses to turn it into this one,
        # which would send a running cloud to an empty database.
        standalone(chart, spec.server, pod, "mariadb", {"clusterIP": "None"})
    return with_credentials(chart, spec.credentials)


def _argument(name: str, value: object) -> str:
    return f"--{name}={int(value) if isinstance(value, bool) else value}"
