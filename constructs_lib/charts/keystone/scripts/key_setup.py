"""Create the Secrets of keys that are missing, unless the database shows that there were keys before."""

import base64
import hashlib
from typing import NamedTuple

from constructs_lib.k8s.scripts.kube import call, find, namespaced
from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.key import connect, fernet_key

NULL_KEY = base64.urlsafe_b64encode(bytes(32))
"""What keystone encrypts with while it has no credential keys."""


class Stored(NamedTuple):
    users: int
    key_hashes: set[str]
    """Of the keys that credentials are encrypted with."""


def read_database() -> Stored:
    with connect("keystone") as connection:
        users = connection.exec_driver_sql("SELECT COUNT(*) FROM `user`").scalar()
        return Stored(users, set(connection.exec_driver_sql("SELECT key_hash FROM credential").scalars()))


def fault(kind: str, data: dict[str, str], stored: Stored) -> str:
    if not data:
        return "is missing or empty, but the database is in use" if stored.users else ""
    hashes = {hashlib.sha1(key).hexdigest() for key in (NULL_KEY, *map(base64.b64decode, data.values()))}
    if kind == "credential" and stored.key_hashes and not stored.key_hashes & hashes:
        return "has none of the keys that the database's credentials are encrypted with"
    return ""


def main(settings: Settings) -> None:
    stored, names = read_database(), settings["secrets"]
    found = {kind: find(namespaced(f"secrets/{name}")) for kind, name in names.items()}
    data = {kind: (secret or {}).get("data") or {} for kind, secret in found.items()}
    faults = [
        f"Secret {name} {reason}: restore it, or if it is lost add `{kind}` to `key_setup.replace_lost`"
        for kind, name in names.items()
        if kind not in settings["replace_lost"] and (reason := fault(kind, data[kind], stored))
    ]
    if faults:
        raise Stop("\n".join(faults))
    for kind, name in names.items():
        # One that is taken over gets the marks too, by which it is never pruned.
        metadata = {"name": name, **settings["metadata"]}
        staged_and_primary = {} if data[kind] else {"0": fernet_key(), "1": fernet_key()}
        body = {"metadata": metadata, "stringData": staged_and_primary}
        if found[kind]:
            metadata["resourceVersion"] = found[kind]["metadata"]["resourceVersion"]
            call("PATCH", namespaced(f"secrets/{name}"), body)
        else:
            call("POST", namespaced("secrets"), body)
        say(f"Secret {name} {'keeps its' if data[kind] else 'has new'} keys")


if __name__ == "__main__":
    run(main)
