"""cinder-backup and where it writes."""

from collections.abc import Sequence

from constructs_lib.charts.cinder.access import access
from constructs_lib.charts.cinder.spec import (
    CinderSpec,
    NfsBackups,
    RbdBackend,
    RbdBackups,
    S3Backups,
    SwiftBackups,
)
from constructs_lib.charts.cinder.volume import GRACE, nfs_host
from constructs_lib.k8s.parts import Part, Pod, Process
from constructs_lib.openstack.ceph import ceph_client
from constructs_lib.openstack.conf import Section
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.queue import answers_rpc
from constructs_lib.openstack.service import Service

DRIVERS = "cinder.backup.drivers"
_REPORT_SOON: Section = {
    "periodic_fuzzy_delay": 0,
    "periodic_interval": 10,
    "backup_driver_stats_polling_interval": 10,
}
"""Its first report says that it is not ready, and backups fail until the next: by default for two minutes."""


def backup(cinder: Service[CinderSpec], needs: Sequence[Part]) -> None:
    spec = cinder.spec
    if not spec.backup.enabled:
        return
    backends = spec.all_backends.values()
    on_ceph = any(isinstance(each, RbdBackend) for each in backends)
    target = spec.backup.target or (RbdBackups() if on_ceph else SwiftBackups())
    parts = [*needs, *access(cinder, backends, mounts=isinstance(target, NfsBackups))]
    options: Section
    if isinstance(target, RbdBackups):
        client = ceph_client(cinder, target.user, [target.pool])
        parts.append(client.need)
        options = {
            "backup_driver": f"{DRIVERS}.ceph.CephBackupDriver",
            "backup_ceph_conf": client.conf_file,
            "backup_ceph_user": target.user,
            "backup_ceph_pool": target.pool,
        }
    elif isinstance(target, S3Backups):
        options = {
            "backup_driver": f"{DRIVERS}.s3.S3BackupDriver",
            "backup_s3_endpoint_url": target.url,
            "backup_s3_store_bucket": target.bucket,
            "backup_s3_store_access_key": target.access_key,
            "backup_s3_store_secret_key": target.secret_key,
        }
    elif isinstance(target, NfsBackups):
        options = {
            "backup_driver": f"{DRIVERS}.nfs.NFSBackupDriver",
            "backup_share": f"{nfs_host(target.server)}:{target.path}",
        }
    else:
        options = {
            "backup_driver": f"{DRIVERS}.swift.SwiftBackupDriver",
            "swift_catalog_info": "object-store:swift:internalURL",
            "backup_swift_region_name": cinder.cloud.region,
            # A long backup outlasts the user's token.
            "backup_swift_service_auth": True,
        }
    parts.append(Need(conf={"DEFAULT": {"host": spec.host, **_REPORT_SOON, **options}}))
    main = Process(command=["cinder-backup"], health=answers_rpc(cinder, "cinder-backup"))
    pod = Pod(key="backup", main=main, parts=parts, memory="512Mi", grace=GRACE)
    cinder.worker(spec.backup, pod, replicas=1, strategy="Recreate")
