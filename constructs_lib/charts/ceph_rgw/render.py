"""What Ceph's object gateway is made of."""

from collections.abc import Mapping

from msgspec.structs import asdict

from constructs_lib.charts.ceph_rgw.spec import CephRgwSpec, RgwPool
from constructs_lib.k8s import workloads
from constructs_lib.k8s.chart import Chart, Rendered
from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.credentials import secret_metadata
from constructs_lib.k8s.objects import present
from constructs_lib.k8s.parts import Health, Part, Pod, Process, Script, config_files, empty_dir
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.ceph_set_up import publishes, set_up
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.components import KeystoneUser, ServiceSpec
from constructs_lib.openstack.endpoints import S3, SWIFT
from constructs_lib.openstack.identity import Account, auth_url, catalog
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test
from constructs_lib.spec.errors import refuse

SCRIPTS = "constructs_lib.charts.ceph_rgw.scripts"
IMAGE = "ceph-daemon:ubuntu_jammy_20.2.1-1-20260407"
CLIENT = "rgw"
ADMIN_SECRET = "ceph-rgw-admin"
CAPS = {"mon": ["allow r"], "osd": ["allow rwx tag rgw *=*"]}
DATA_POOL = "default.rgw.buckets.data"
METADATA_POOLS = [
    ".rgw.root",
    *(f"default.rgw.{each}" for each in ("buckets.index", "buckets.non-ec", "control", "log", "meta", "otp")),
]
OPTIONS = {
    "admin_socket": "/run/ceph/rgw.asok",
    "log_to_file": False,
    "log_to_stderr": True,
    "rgw_enable_apis": "s3, swift, swift_auth, admin",
    "rgw_frontends": f"beast port={S3.port}",
    # OpenStack-Helm's value. With fewer, a cluster that is taken over would never free some deleted objects.
    "rgw_gc_max_objs": 997,
    "rgw_swift_account_in_url": True,
    "rgw_swift_enforce_content_length": True,
    "rgw_swift_versioning_enabled": True,
}


def render(spec: CephRgwSpec, cloud: Cloud) -> Rendered:
    image = spec.image or f"{cloud.images.registry}/{IMAGE}"
    shared = ServiceSpec(image=image, release_name=spec.release_name, credentials=spec.credentials)
    service = Service("ceph-rgw", shared, cloud)
    chart = service.chart
    chart.defaults = chart.defaults._replace(application="ceph")
    stored = _storage(chart, spec, cloud)

    own = {"user": spec.s3_admin.user, "caps": spec.s3_admin.caps, "secret": ADMIN_SECRET}
    # It needs the options that say where the gateway keeps its users, and no secret one.
    plain = {name: value for name, value in spec.conf.items() if not isinstance(value, SecretRef)}
    command, reads = _program("admin", cloud, {}, plain, own | {"metadata": secret_metadata(chart)})
    pod = Pod(
        key="s3_admin",
        main=Process(command=command),
        parts=[stored, reads, publishes("secrets", [ADMIN_SECRET])],
    )
    # This also creates the zone, over which gateways that start together would race.
    zone = workloads.job(chart, spec.s3_admin, pod, creates=[ADMIN_SECRET])

    options, settings, login = _keystone(service, spec, spec.keystone) if spec.keystone else ({}, {}, Part())
    if spec.rgw.enabled:
        command, reads = _program("gateway", cloud, options, spec.conf, settings)
        answers = {"httpGet": {"path": "/swift/healthcheck", "port": S3.port}}
        main = Process(
            command=command, ports={"ceph-rgw": S3.port}, health=Health(ready=answers, alive=answers)
        )
        parts = [stored, zone, login, reads]
        pod = Pod(
            key="rgw", name="ceph-rgw", main=main, parts=parts, memory="512Mi", nodes={"ceph-rgw": "enabled"}
        )
        workloads.deployment(chart, spec.rgw, pod)
        S3.serve(chart, cloud, pod, spec.rgw.service)
    if spec.keystone:
        listed = catalog(service, spec.ks_endpoints, {"object-store": ("swift", SWIFT), "s3": ("s3", S3)})
        smoke_test(service, spec.smoke_test, {"object-store": ["?format=json"]}, [listed])
    return service.objects()


def _storage(chart: Chart, spec: CephRgwSpec, cloud: Cloud) -> Part:
    ceph = cloud.ceph
    if ceph.rook and CLIENT not in ceph.keys:
        raise refuse(
            "nothing makes the gateway's Ceph client on a cluster of Rook's; use the `object_stores` of the "
            f"`rook` chart, or make a client `{CLIENT}` and name its Secret in `cloud.ceph.keys.{CLIENT}`"
        )
    if not ceph.admin_key:
        for field in ("data_pool", "metadata_pools"):
            if getattr(spec, field) != RgwPool():
                raise refuse("only `cloud.ceph.admin_key` lets the chart make pools", field)
        return Part()
    wanted = dict.fromkeys(METADATA_POOLS, spec.metadata_pools) | {DATA_POOL: spec.data_pool}
    pools = {name: present(**asdict(pool), application="rgw") for name, pool in wanted.items()}
    clients = {} if CLIENT in ceph.keys else {CLIENT: CAPS}
    return set_up(chart, spec.storage_init, "storage_init", ceph, pools, clients)


def _keystone(
    service: Service[ServiceSpec], spec: CephRgwSpec, user: KeystoneUser
) -> tuple[Json, Json, Part]:
    """The options, the script's settings and the pod's part."""
    account = Account(service, user, spec.ks_user)
    options = {
        "rgw_keystone_url": auth_url(service.cloud).rstrip("/").removesuffix("/v3"),
        "rgw_keystone_api_version": 3,
        "rgw_keystone_admin_user": account.user,
        "rgw_keystone_admin_password_path": "/run/ceph/keystone-password",
        "rgw_keystone_admin_project": user.project,
        "rgw_keystone_admin_domain": user.domain,
        "rgw_keystone_accepted_roles": "admin, member",
        # Each project gets its own names for buckets, as in Swift.
        "rgw_keystone_implicit_tenants": True,
        # radosgw would accept a cached token until it expires, even after it was revoked.
        "rgw_keystone_token_cache_size": 0,
        "rgw_s3_auth_use_keystone": True,
        # The gateway's own users, such as that of backups, must work while Keystone is down.
        "rgw_s3_auth_order": "local, external",
    }
    settings = {"password_origin": account.password.origin}
    return options, settings, Part(waits=account.waits, env={"KEYSTONE_PASSWORD": account.password})


def _program(
    script: str, cloud: Cloud, ours: Json, theirs: Mapping[str, object], settings: Json
) -> tuple[Script, Part]:
    """A script that writes ceph.conf, and what its pod needs for that."""
    ceph = cloud.ceph
    env = {"CEPH_KEY": ceph.key(CLIENT)}
    options: Json = {}
    for name, value in {**present(mon_host=",".join(ceph.mon_hosts)), **OPTIONS, **ours, **theirs}.items():
        if isinstance(value, SecretRef):
            variable = f"VALUE_{len(env)}"
            env[variable], options[name] = value, {"env": variable, "origin": value.origin}
        elif value is not None:
            options[name] = str(value).lower() if isinstance(value, bool) else str(value)
    conf = {
        "client": CLIENT,
        "cluster": None if ceph.mon_hosts else "/etc/ceph/ceph.conf",
        "options": options,
        "theirs": sorted(theirs.keys() & options.keys()),
    }
    cluster = [] if ceph.mon_hosts else [config_files(ceph.config_map, "/etc/ceph")]
    part = Part(env=env, volumes=[empty_dir("/run/ceph", memory=True), *cluster])
    return Script(f"{SCRIPTS}.{script}", conf | settings), part
