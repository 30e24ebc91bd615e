"""Create the pools and clients that are missing. No pool is changed, and no client loses a right."""

import errno
import json
import os
import re
from typing import Any

import rados
import rbd

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.publish import publish_key

TIMEOUTS = dict.fromkeys(("client_mount_timeout", "rados_mon_op_timeout", "rados_osd_op_timeout"), "120")


def ask(cluster: Any, prefix: str, **arguments: object) -> Any:
    status, output, message = cluster.mon_command(
        json.dumps({"prefix": prefix, "format": "json", **arguments}), b""
    )
    if status:
        raise Stop(f"`ceph {prefix}` failed with {status}: {message}")
    return json.loads(output) if output.strip() else None


def create_pool(cluster: Any, name: str, pool: Settings) -> None:
    if not cluster.pool_exists(name):
        options = {"size": pool["replicas"]} if "replicas" in pool else {}
        if pool.keys() & {"failure_domain", "device_class"}:
            rule = {"type": pool.get("failure_domain", "host")}
            rule |= {"class": pool["device_class"]} if "device_class" in pool else {}
            ask(cluster, "osd crush rule create-replicated", name=name, root="default", **rule)
            options["rule"] = name
        ask(cluster, "osd pool create", pool=name, pool_type="replicated", **options)
        cluster.wait_for_latest_osdmap()
        say(f"pool {name} created")
    with cluster.open_ioctx(name) as context:
        if context.application_list():
            return
        if "application" in pool:
            context.application_enable(pool["application"])
        else:
            rbd.RBD().pool_init(context, False)


def create_client(cluster: Any, entity: str, wanted: dict[str, list[str]]) -> str:
    """Returns its key."""
    status, _, _ = cluster.mon_command(json.dumps({"prefix": "auth get-key", "entity": entity}), b"")
    old = {} if status == -errno.ENOENT else ask(cluster, "auth get", entity=entity)[0]["caps"]
    caps = dict(old)
    for daemon, grants in wanted.items():
        present = [each.strip() for each in re.split("[,;]", old.get(daemon, ""))]
        missing = [each for each in grants if each not in present]
        caps[daemon] = ", ".join(filter(None, [old.get(daemon), *missing]))
    if caps != old:
        words = [word for pair in caps.items() for word in pair]
        ask(cluster, "auth add" if status else "auth caps", entity=entity, caps=words)
        say(f"{entity} has {caps}")
    key: str = ask(cluster, "auth get-key", entity=entity)["key"]
    return key


def main(settings: Settings) -> None:
    conf = {**settings["conf"], **TIMEOUTS, "key": os.environ["ADMIN_KEY"].strip(), "keyring": "/dev/null"}
    try:
        with rados.Rados(rados_id=settings["user"], conffile=settings["conf_file"], conf=conf) as cluster:
            for name, pool in settings["pools"].items():
                create_pool(cluster, name, pool)
            for name, client in settings["clients"].items():
                key = create_client(cluster, f"client.{name}", client["caps"])
                publish_key(client["secret"], key.encode(), settings["metadata"])
    except (rados.Error, rbd.Error) as error:
        raise Stop(f"as client.{settings['user']}, with the key in `cloud.ceph.admin_key`: {error}") from None


if __name__ == "__main__":
    run(main)
