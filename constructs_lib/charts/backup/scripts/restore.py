"""Open a backup, make sure that it replaces nothing, create its Secrets, and leave its dump for `sql.sh`."""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

import pymysql

from constructs_lib.charts.backup.scripts.age import decrypt
from constructs_lib.charts.backup.scripts.store import MEMBERS, WORK, backups, store_of
from constructs_lib.k8s.scripts.kube import call, find, namespaced
from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.trust import context

RECORD = "cdk8s_openstack_restore"
"""The database that says which backup the server holds, and whether all of it has been loaded."""


def unpack(file: Path) -> None:
    with tempfile.TemporaryFile(dir=WORK) as plain, file.open("rb") as encrypted:
        decrypt(encrypted, plain, os.environ["IDENTITY"])
        file.unlink()
        plain.seek(0)
        with tarfile.open(fileobj=plain) as archive:
            for member in MEMBERS:
                source = archive.extractfile(member)
                assert source
                with (WORK / member).open("wb") as target:
                    shutil.copyfileobj(source, target)


def missing_secrets(replaceable: list[str]) -> list[Settings]:
    """`replaceable` are the admins of the new servers, whose passwords need not be the old ones."""
    missing, different = [], []
    for secret in json.loads((WORK / "secrets.json").read_bytes())["items"]:
        name = secret["metadata"]["name"]
        if not (present := find(namespaced(f"secrets/{name}"))):
            missing.append(secret)
        elif present.get("data", {}) != secret["data"] and name not in replaceable:
            different.append(name)
    if different:
        raise Stop(
            f"these Secrets differ from the backup's: {', '.join(different)}. "
            "Restore before the services are deployed, or delete them if nothing uses them"
        )
    return missing


def earlier(cursor: pymysql.cursors.Cursor, filled: set[str]) -> tuple[str | None, bool]:
    """The backup that was begun, and whether it is loaded. It counts while its databases are there."""
    if RECORD in filled:
        cursor.execute(f"SELECT file, names, loaded FROM {RECORD}.state")
        for file, names, loaded in cursor.fetchall():
            if filled.intersection(json.loads(names)):
                return file, loaded
    return None, False


def prepare(settings: Settings, cursor: pymysql.cursors.Cursor) -> None:
    cursor.execute("SELECT DISTINCT table_schema FROM information_schema.tables")
    filled = {row[0] for row in cursor.fetchall()}
    begun, loaded = earlier(cursor, filled)
    if begun and settings["file"] not in (None, begun):
        raise Stop(f"this server holds a restore of {begun}; another backup needs an empty server")
    if loaded:
        say(f"{begun} was restored before; nothing to do")
        return
    store = store_of(settings)
    name = begun or settings["file"] or max(backups(store, settings["cloud"]), default=None)
    if not name:
        raise Stop(f"found no backup of the cloud {settings['cloud']}")
    say(f"opening {name}")
    store.get(name, WORK / "backup")
    unpack(WORK / "backup")
    names = (WORK / "databases.txt").read_text("utf-8").splitlines()
    if not begun and (taken := filled.intersection(names)):
        raise Stop(f"these databases already hold tables: {', '.join(sorted(taken))}. Nothing was changed")
    for secret in missing_secrets(settings["replaceable"]):
        call("POST", namespaced("secrets"), secret)
        say(f"Secret {secret['metadata']['name']} restored")
    cursor.execute(f"CREATE DATABASE IF NOT EXISTS {RECORD}")
    columns = "id INT PRIMARY KEY, file TEXT, names TEXT, loaded BOOL"
    cursor.execute(f"CREATE TABLE IF NOT EXISTS {RECORD}.state ({columns})")
    cursor.execute(f"REPLACE INTO {RECORD}.state VALUES (1, %s, %s, FALSE)", (name, json.dumps(names)))


def main(settings: Settings) -> None:
    try:
        with (
            pymysql.connect(
                host=os.environ["DATABASE_HOST"],
                port=int(os.environ["DATABASE_PORT"]),
                user=os.environ["DATABASE_USER"],
                password=os.environ["MYSQL_PWD"].encode(),
                ssl=context(),
                read_timeout=120,
                autocommit=True,
            ) as connection,
            connection.cursor() as cursor,
        ):
            prepare(settings, cursor)
    except pymysql.Error as error:
        raise Stop(f"{os.environ['DATABASE_HOST']}: {error}") from None


if __name__ == "__main__":
    run(main)
