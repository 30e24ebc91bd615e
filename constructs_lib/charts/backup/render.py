"""What backups are made of: MariaDB's image moves the SQL, and the client image does the rest."""

from constructs_lib.charts.backup.generated import GENERATED, IMPORTED
from constructs_lib.charts.backup.spec import BackupSpec, Restore
from constructs_lib.k8s import workloads
from constructs_lib.k8s.chart import Chart, Rendered
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.parts import Environment, Part, Pod, Process, Script, empty_dir, volume
from constructs_lib.k8s.rbac import allow
from constructs_lib.k8s.storage import Storage, persistent
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.servers import authority, database_server, queue_server

SCRIPTS = "constructs_lib.charts.backup.scripts"
WORK = empty_dir("/work")
FOLDER = "/backups"


def render(spec: BackupSpec, cloud: Cloud) -> Rendered:
    chart = cloud.chart("backup", image=spec.image)
    store, settings = _store(chart, spec)
    settings |= {"cloud": cloud.namespace}
    if spec.save.enabled:
        own = {
            "recipients": spec.recipients,
            "keep": spec.keep,
            "generated": [*GENERATED, *IMPORTED],
            "secrets": spec.secrets,
        }
        save = _python(chart, "save", settings | own, store, {})
        rules = allow(["get"], "secrets", names=sorted({*GENERATED, *IMPORTED, *spec.secrets}))
        dump = _sql(chart, cloud, "dump", *spec.databases)
        part = Part(waits=database_server(cloud).waits, init=[dump], rules=rules, pod=store.pod)
        pod = Pod(key="save", name="backup", main=save, parts=[part])
        workloads.cron_job(chart, spec.save, pod, schedule="30 2 * * *", deadline=6 * 3600)
    if spec.restore and spec.restore.enabled:
        _restore(chart, spec.restore, cloud, store, settings)
    return chart.objects()


def _restore(chart: Chart, spec: Restore, cloud: Cloud, store: Part, settings: Json) -> None:
    database = database_server(cloud)
    admins = [server.admin_password.secret for server in (database, queue_server(cloud))]
    own = {"file": spec.file, "replaceable": admins}
    unpack = _python(chart, "restore", settings | own, store, {**_login(cloud), "IDENTITY": spec.identity})
    part = Part(waits=database.waits, init=[unpack], rules=allow(["get", "create"], "secrets"), pod=store.pod)
    workloads.job(chart, spec, Pod(key="restore", main=_sql(chart, cloud, "load"), parts=[part]))


def _store(chart: Chart, spec: BackupSpec) -> tuple[Part, Json]:
    if s3 := spec.s3:
        env = present(S3_ACCESS_KEY=s3.access_key, S3_SECRET_KEY=s3.secret_key, S3_CA=s3.ca)
        place = {"url": s3.url, "bucket": s3.bucket, "folder": s3.folder, "region": s3.region}
        return Part(env=env), {"s3": place}
    return persistent(chart, "", spec.storage or Storage(), "backups", FOLDER, size="20Gi"), {
        "folder": FOLDER
    }


def _python(chart: Chart, script: str, settings: Json, store: Part, env: Environment) -> Process:
    return Process(
        name=script,
        command=Script(f"{SCRIPTS}.{script}", settings),
        image=chart.defaults.python_image,
        env={**store.env, **env},
        volumes=[WORK, *store.volumes],
    )


def _sql(chart: Chart, cloud: Cloud, action: str, *arguments: str) -> Process:
    script = volume("/opt/sql", chart.executable(f"{SCRIPTS}.sql.sh", [action]), read_only=True)
    return Process(
        name=action,
        command=[f"/opt/sql/{action}", *arguments],
        image=chart.defaults.image,
        env=_login(cloud),
        volumes=[WORK, script],
    )


def _login(cloud: Cloud) -> Environment:
    server = database_server(cloud)
    return {
        "DATABASE_HOST": server.hosts[0],
        "DATABASE_PORT": str(cloud.database.port),
        "DATABASE_USER": server.admin_user,
        "MYSQL_PWD": server.admin_password,
        **authority(cloud.database.tls, "mariadb"),
    }
