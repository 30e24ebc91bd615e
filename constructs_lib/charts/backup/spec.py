"""The settings of backups."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from constructs_lib.charts.backup.scripts.bech32 import key_bytes
from constructs_lib.k8s.components import CronJob, Job, Positive, SecretRef
from constructs_lib.k8s.names import DnsName, Image, Word
from constructs_lib.k8s.storage import Storage
from constructs_lib.openstack.cloud import Url
from constructs_lib.openstack.standalone import MARIADB_IMAGE
from constructs_lib.spec.errors import Problem
from constructs_lib.spec.struct import Spec, text

DatabaseName = Annotated[str, text(r"\w[-\w]*", "a database's name", 64)]
FileName = Annotated[str, text(r"[-\w.]+\.tar\.age", "a backup's file name, which ends in `.tar.age`")]


class S3Bucket(Spec):
    """A bucket that exists. It is addressed by path."""

    url: Url
    """The server, such as `https://s3.example.com`."""
    bucket: Word
    folder: Annotated[str, text(r"\w[-\w.]*(/\w[-\w.]*)*", "a folder, such as `backups/east`")] | None = None
    """Give each cloud its own."""
    region: Word = "us-east-1"
    access_key: SecretRef = SecretRef(secret="backup-s3", key="access-key")
    secret_key: SecretRef = SecretRef(secret="backup-s3", key="secret-key")
    ca: SecretRef | None = None
    """The certificates that sign the server's, in place of the image's."""

    def problems(self) -> Iterator[Problem]:
        if self.url.rstrip("/").count("/") > 2:
            yield Problem(("url",), "has a path; give that as `bucket` and `folder`")
        if self.ca and self.url.startswith("http:"):
            yield Problem(("ca",), "has no effect without `https`")


class Restore(Job):
    """Loads one backup into an empty database server, once. It replaces no table and no Secret."""

    file: FileName | None = None
    """By default the newest."""
    identity: SecretRef = SecretRef(secret="backup-identity", key="identity")
    """The private key, as `age-keygen` wrote it. Delete its Secret afterwards."""


class BackupSpec(Spec):
    """Backups of the databases together with the generated Secrets."""

    recipients: Annotated[list[str], Meta(min_length=1)]
    """Public keys from `age-keygen`. Each one's private key opens a backup: keep it outside the cluster."""
    storage: Storage | None = None
    """The volume for backups, which is the default place: 20Gi."""
    s3: S3Bucket | None = None
    """A bucket in place of the volume."""
    keep: Positive | None = None
    """After a new backup, delete all but this many. By default none is ever deleted."""
    databases: list[DatabaseName] = []
    """By default all, but for the server's own."""
    secrets: list[DnsName] = []
    """Secrets of your own to save with the generated ones."""
    image: Image = MARIADB_IMAGE
    """With `mariadb-dump` and `mariadb`."""
    save: CronJob = CronJob()
    """Makes a backup, at 02:30 every night."""
    restore: Restore | None = None

    def problems(self) -> Iterator[Problem]:
        if self.storage and self.s3:
            yield Problem(("s3",), "contradicts `storage`; give one of the two")
        for index, recipient in enumerate(self.recipients):
            # No message repeats the value, which may be the private key.
            if "AGE-SECRET-KEY" in recipient.upper():
                yield Problem(("recipients", index), "is a private key; give what `age-keygen -y` prints")
            elif not key_bytes("age", recipient):
                yield Problem(("recipients", index), "is not a public key `age1...`, or has a typo")
