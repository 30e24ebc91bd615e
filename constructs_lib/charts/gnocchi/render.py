"""What gnocchi is made of."""

from constructs_lib.charts.gnocchi.spec import CephMeasures, GnocchiSpec
from constructs_lib.k8s import workloads
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.components import Exposure
from constructs_lib.k8s.names import PREFIX
from constructs_lib.k8s.parts import Field, Part, Pod, Process, Script
from constructs_lib.k8s.storage import persistent
from constructs_lib.openstack.ceph import ceph_client
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import Encoded, Layer, Section, late
from constructs_lib.openstack.connections import holds_connection
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import GNOCCHI
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, catalog
from constructs_lib.openstack.schema import schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test

FILES = "/var/lib/gnocchi"
NOT_IN_URL = r"/?#\[\]\x00-\x1f\x7f-\U0010ffff"


def render(spec: GnocchiSpec, cloud: Cloud) -> Rendered:
    # The defaults follow the number of the host's cores.
    gnocchi = Service("gnocchi", spec, cloud, {"DEFAULT": {"parallel_operations": 4}})
    db = database(gnocchi, spec.database, spec.db_init, {"indexer": "gnocchi"}, option="url")
    account = Account(gnocchi, spec.keystone, spec.ks_user, roles=["service"])
    listed = catalog(gnocchi, spec.ks_endpoints, {"metric": ("gnocchi", GNOCCHI)})
    storage = _storage(gnocchi)
    migrated = schema(gnocchi, spec.db_sync, [["gnocchi-upgrade"]], [db, *storage], check=False)
    needs = [db, migrated, *storage]
    locks = _locks(gnocchi, db)

    api: Layer = {
        # By default gnocchi takes any name as a login, with no password.
        "api": {"auth_mode": "keystone", "enable_proxy_headers_parsing": True},
        # gnocchi has moved this option.
        "oslo_middleware": {"enable_proxy_headers_parsing": None},
    }
    login = [account.checks_tokens("metric"), Need(conf=api)]
    gnocchi.api(spec.api, "api", GNOCCHI, "gnocchi.wsgi.api", [*needs, locks, *login])
    if spec.metricd.enabled:
        main = Process(command=["gnocchi-metricd"], health=holds_connection(cloud.database.port))
        parts = [*needs, locks, Need(conf={"metricd": {"workers": 1}})]
        pod = gnocchi.configured(
            Pod(key="metricd", main=main, parts=parts, memory="384Mi"), spec.metricd.conf
        )
        workloads.daemon_set(gnocchi.chart, spec.metricd, pod)
    if spec.statsd.enabled:
        _statsd(gnocchi, needs)
    if cleaner := spec.resource_cleaner:
        clean = Process(
            command=Script("constructs_lib.charts.gnocchi.scripts.clean", {"days": cleaner.after_days})
        )
        name = "resources-cleaner"
        pod = Pod(
            key="resource_cleaner", name=f"gnocchi-{name}", label=name, main=clean, parts=[db, migrated]
        )
        gnocchi.cron_job(cleaner, pod, schedule="50 3 * * *")
    smoke_test(gnocchi, spec.smoke_test, {"metric": ["/v1/archive_policy", "/v1/status"]}, [listed])
    return gnocchi.objects()


def _storage(gnocchi: Service[GnocchiSpec]) -> list[Part]:
    spec = gnocchi.spec.storage
    if isinstance(spec, CephMeasures):
        client = ceph_client(gnocchi, spec.user, [spec.pool])
        options: Section = {
            "driver": "ceph",
            "ceph_pool": spec.pool,
            "ceph_username": spec.user,
            "ceph_conffile": client.conf_file,
            "ceph_keyring": f"/etc/gnocchi/ceph/{spec.user}.keyring",
        }
        return [client.need, Need(conf={"storage": options})]
    files = persistent(
        gnocchi.chart, "", spec, "gnocchi-measures", FILES, size="20Gi", access="ReadWriteMany"
    )
    return [files, Need(conf={"storage": {"driver": "file", "file_basepath": FILES}})]


def _locks(gnocchi: Service[GnocchiSpec], db: Need) -> Need:
    """Locks in the database, through tooz, which reads no option file and does not decode a password."""
    user, _, server = str(db.conf["indexer"]["url"]).removeprefix("mysql+pymysql://").partition("@")
    password = gnocchi.credential(gnocchi.spec.database.password, "database-password")
    as_typed = Encoded(password, "line", NOT_IN_URL)
    return Need(conf={"DEFAULT": {"coordination_url": late(f"mysql://{user}:", as_typed, f"@{server}")}})


def _statsd(gnocchi: Service[GnocchiSpec], needs: list[Part]) -> None:
    spec, cloud = gnocchi.spec.statsd, gnocchi.cloud
    main = Process(
        command=Script("constructs_lib.charts.gnocchi.scripts.statsd"),
        env={"NODE": Field("spec.nodeName")},
        ports={"statsd-udp": 8125},
        health=holds_connection(cloud.database.port),
    )
    own = Need(conf={"statsd": {"host": cloud.any_address, "creator": "statsd"}})
    # OpenStack-Helm gave it metricd's selector, which cannot change, so its Service needs another label.
    pod = gnocchi.configured(Pod(key="statsd", label="metricd", main=main, parts=[*needs, own]), spec.conf)
    label = {f"{PREFIX}statsd": "true"}
    workloads.daemon_set(gnocchi.chart, spec, pod, labels=label)
    workloads.service(gnocchi.chart, pod, Exposure())["spec"]["selector"] |= label
