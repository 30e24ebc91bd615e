"""What glance is made of."""

from msgspec.structs import replace

from constructs_lib.charts.glance.spec import GlanceSpec, SeedImage
from constructs_lib.charts.glance.stores import stores
from constructs_lib.k8s.chart import Rendered
from constructs_lib.k8s.parts import Field, Part, Pod, Process, empty_dir
from constructs_lib.k8s.types import Json
from constructs_lib.openstack.cloud import Cloud
from constructs_lib.openstack.conf import late
from constructs_lib.openstack.database import database
from constructs_lib.openstack.endpoints import GLANCE
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.identity import Account, as_admin, catalog
from constructs_lib.openstack.key_manager import key_manager
from constructs_lib.openstack.queue import notifies, queue
from constructs_lib.openstack.schema import schema
from constructs_lib.openstack.service import Service
from constructs_lib.openstack.smoke import smoke_test

WORK = "/var/lib/glance/tmp"
UWSGI = [
    # An upload takes minutes, and would otherwise leave no process to answer the probes.
    "--threads=16",
    # By default uwsgi drops a client that pauses for 4 s, or sends a chunk of more than 1 MB.
    "--socket-timeout=300",
    "--chunked-input-timeout=300",
    f"--chunked-input-limit={64 * 2**20}",
]


def render(spec: GlanceSpec, cloud: Cloud) -> Rendered:
    glance = Service("glance", spec, cloud, key_manager(cloud), conf_file="glance-api.conf")
    db = database(glance, spec.database, spec.db_init, {"database": "glance"})
    account = Account(glance, spec.keystone, spec.ks_user)
    listed = catalog(glance, spec.ks_endpoints, {"image": ("glance", GLANCE)})
    stored = [db, schema(glance, spec.db_sync, [["glance-manage", "db", "sync"]], [db])]
    load = Process(command=["glance-manage", "db", "load_metadefs", "--path", "/etc/glance/metadefs"])
    glance.job(spec.metadefs_load, Pod(key="metadefs_load", main=load, parts=stored))
    if spec.api.enabled:
        api = spec.api
        if spec.on_one_disk:
            replicas = 1 if api.replicas is None else api.replicas
            api = replace(api, replicas=replicas, rollout=replace(api.rollout, strategy="Recreate"))
        needs = [
            *stored,
            queue(glance, spec.queue, spec.rabbit_init) if notifies(glance) else Part(),
            account.checks_tokens("image"),
            Need(conf={"paste_deploy": {"flavor": "keystone"}}),
            _staging(cloud),
            *stores(glance, account),
        ]
        glance.api(api, "api", GLANCE, "glance.wsgi.api", needs, arguments=UWSGI)
    if spec.images:
        images = {"images": {name: _seed(each) for name, each in spec.images.items()}}
        script = "constructs_lib.charts.glance.scripts.images"
        as_admin(glance, spec.bootstrap, "bootstrap", script, images, [listed, GLANCE.wait])
    smoke_test(glance, spec.smoke_test, {"image": ["/v2/images", "/v2/info/stores"]}, [listed])
    return glance.objects()


def _staging(cloud: Cloud) -> Need:
    """An import's data waits on one pod's disk. By its address, the other pods send the import there."""
    opening, closing = ("[", "]") if cloud.ip_family == "IPv6" else ("", "")
    own_url = late(f"http://{opening}", Field("status.podIP"), f"{closing}:{GLANCE.port}")
    return Need(
        conf={
            "DEFAULT": {"worker_self_reference_url": own_url},
            "os_glance_staging_store": {"filesystem_store_datadir": f"{WORK}/staging"},
            "os_glance_tasks_store": {"filesystem_store_datadir": f"{WORK}/tasks"},
        },
        volumes=[empty_dir(WORK)],
    )


def _seed(image: SeedImage) -> Json:
    fields = {
        **image.properties,
        "disk_format": image.disk_format,
        # glance wants the two formats to agree for Amazon's kernel, ramdisk and machine images.
        "container_format": image.disk_format if image.disk_format in ("aki", "ari", "ami") else "bare",
        "visibility": image.visibility,
        "min_disk": image.min_disk,
        "min_ram": image.min_ram,
    }
    return {"url": image.url, "sha256": image.sha256, "fields": fields}
