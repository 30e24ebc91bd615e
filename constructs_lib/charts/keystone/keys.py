"""The keys of tokens and of stored credentials: two Secrets, made once and then rotated."""

from collections.abc import Sequence

from constructs_lib.charts.keystone.lifetime import SCHEDULE, max_active_keys
from constructs_lib.charts.keystone.spec import KeystoneSpec
from constructs_lib.k8s.components import CronJob
from constructs_lib.k8s.credentials import secret_metadata
from constructs_lib.k8s.parts import Part, Pod, Process, Script, empty_dir, secret_files
from constructs_lib.k8s.rbac import allow
from constructs_lib.openstack.conf import Section
from constructs_lib.openstack.etc import Need
from constructs_lib.openstack.service import Service

SECRETS = {"fernet": "keystone-fernet-keys", "credential": "keystone-credential-keys"}
"""OpenStack-Helm's names. As there, each key of a Secret is a file of keystone's key repository."""


def _folder(kind: str) -> str:
    return f"/opt/keys/{kind}"


def keys(keystone: Service[KeystoneSpec], stored: Sequence[Part]) -> Need:
    """Add the Jobs. Returns what a pod needs to use the keys, which it reads anew for each request."""
    spec, names = keystone.spec, list(SECRETS.values())
    fernet: Section = {"key_repository": _folder("fernet"), "max_active_keys": max_active_keys(spec)}
    conf = {
        "fernet_tokens": fernet,
        "fernet_receipts": fernet,
        "credential": {"key_repository": _folder("credential")},
    }
    settings = {
        "secrets": SECRETS,
        "replace_lost": spec.key_setup.replace_lost,
        "metadata": secret_metadata(keystone.chart),
    }
    main = Process(command=Script("constructs_lib.charts.keystone.scripts.key_setup", settings))
    rights = Part(rules=allow(["create"], "secrets") + allow(["get", "patch"], "secrets", names=names))
    made = keystone.job(
        spec.key_setup, Pod(key="key_setup", main=main, parts=[*stored, rights]), creates=names
    )

    def rotation(kind: str, job: CronJob, schedule: str, commands: list[str], parts: Sequence[Part]) -> None:
        steps = [["keystone-manage", command] for command in commands]
        settings = {"secret": SECRETS[kind], "folder": _folder(kind), "steps": steps}
        main = Process(
            command=Script("constructs_lib.charts.keystone.scripts.rotate", settings),
            volumes=[empty_dir(_folder(kind), memory=True)],
        )
        own = Need(conf=conf, rules=allow(["get", "update"], "secrets", names=[SECRETS[kind]]))
        keystone.cron_job(
            job, Pod(key=f"{kind}_rotate", main=main, parts=[*parts, made, own]), schedule=schedule
        )

    mounts = {kind: secret_files(secret, _folder(kind)) for kind, secret in SECRETS.items()}
    rotation("fernet", spec.fernet_rotate, SCHEDULE, ["fernet_rotate"], [])
    # Migrating first moves credentials to a key that every pod has had since the last run.
    commands = ["credential_migrate", "credential_rotate"]
    # keystone loads no backend without the fernet keys.
    parts = [*stored, Part(volumes=[mounts["fernet"]])]
    rotation("credential", spec.credential_rotate, "0 0 1 * *", commands, parts)
    return Need(conf=conf, waits=made.waits, volumes=list(mounts.values()))
