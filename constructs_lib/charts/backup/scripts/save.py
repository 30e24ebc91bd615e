"""Put the Secrets beside the dump, encrypt both and store them."""

import json
import tarfile
import tempfile

from constructs_lib.charts.backup.scripts.age import encrypt
from constructs_lib.charts.backup.scripts.s3 import Bucket
from constructs_lib.charts.backup.scripts.store import MEMBERS, WORK, Folder, backups, new_name, store_of
from constructs_lib.k8s.scripts.kube import find, namespaced
from constructs_lib.k8s.scripts.program import Settings, Stop, run, say


def secrets(generated: list[str], more: list[str]) -> list[Settings]:
    """Read after the dump: a key that was rotated meanwhile is then still there, beside its successor."""
    found = {name: each for name in (*generated, *more) if (each := find(namespaced(f"secrets/{name}")))}
    if missing := [name for name in more if name not in found]:
        raise Stop(f"there is no Secret {', '.join(missing)} to save")
    return [
        {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {key: each["metadata"].get(key) for key in ("name", "labels", "annotations")},
            "type": each["type"],
            "data": each.get("data", {}),
        }
        for each in found.values()
    ]


def prune(store: Bucket | Folder, cloud: str, new: str, keep: int) -> None:
    """The new one stays even if a wrong clock has named others later."""
    others = [name for name in backups(store, cloud) if name != new]
    for name in others[::-1][keep - 1 :]:
        store.delete(name)
        say(f"deleted {name}")


def main(settings: Settings) -> None:
    saved = secrets(settings["generated"], settings["secrets"])
    (WORK / "secrets.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": saved}))
    store, name = store_of(settings), new_name(settings["cloud"])
    with tempfile.TemporaryFile(dir=WORK) as plain, (WORK / name).open("wb") as encrypted:
        with tarfile.open(fileobj=plain, mode="w") as archive:
            for member in MEMBERS:
                (WORK / member).chmod(0o600)
                archive.add(WORK / member, member)
                (WORK / member).unlink()
        plain.seek(0)
        encrypt(plain, encrypted, settings["recipients"])
    store.put(name, WORK / name)
    say(f"saved {name}: {(WORK / name).stat().st_size} bytes, {len(saved)} Secrets")
    if settings["keep"]:
        prune(store, settings["cloud"], name, settings["keep"])


if __name__ == "__main__":
    run(main)
