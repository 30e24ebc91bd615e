"""Run one member of a database's Raft cluster. Its file is created once, and never replaced."""

import json
import os
import re
import time
from pathlib import Path

from constructs_lib.k8s.scripts.program import Settings, Stop, run, say
from constructs_lib.openstack.scripts.programs import call, running

SOCKET = "unix:/run/ovn/db.sock"
CONTROL = "/run/ovn/db.ctl"
LISTENERS = "/run/ovn/listeners.db"
READY = Path("/run/ovn/ready")
NO_CLUSTER = (["set", []], ["uuid", "00000000-0000-0000-0000-000000000000"])


def has_cluster(server: str, name: str, tls: list[str]) -> bool:
    """Whether a peer belongs to a cluster. One that does not answer might, so this waits for it."""
    select = {"op": "select", "table": "Database", "where": [["name", "==", name]], "columns": ["cid"]}
    while True:
        try:
            answer = call(
                "ovsdb-client", "--timeout=10", *tls, "query", server, json.dumps(["_Server", select])
            )
        except Stop:
            say(f"this member has no data, and waits to hear whether {server} has")
            time.sleep(2)
        else:
            return any(row["cid"] not in NO_CLUSTER for row in json.loads(answer)[0]["rows"])


def create(file: str, schema: str, name: str, settings: Settings) -> None:
    peers = settings["members"]
    index = int(os.environ["POD_NAME"].rpartition("-")[2])
    own = f"ssl:{peers.pop(index)}:{settings['raft_port']}"
    if index or any(has_cluster(f"ssl:{each}:{settings['port']}", name, settings["tls"]) for each in peers):
        call(
            "ovsdb-tool",
            "join-cluster",
            file,
            name,
            own,
            *(f"ssl:{each}:{settings['raft_port']}" for each in peers),
        )
        say("joining the cluster")
    else:
        # The default of one second makes a busy leader lose its place.
        call("ovsdb-tool", "--election-timer=5000", "create-cluster", file, schema, own)
        say("cluster created")


def listen(settings: Settings) -> None:
    """Only through a database can a listener give busy clients more than five seconds to answer."""
    Path(LISTENERS).unlink(missing_ok=True)
    call("ovsdb-tool", "create", LISTENERS, "/usr/share/openvswitch/local-config.ovsschema")
    connection = {"target": f"pssl:{settings['listen']}", "inactivity_probe": 60000}
    rows = [
        {"op": "insert", "table": "Connection", "row": connection, "uuid-name": "clients"},
        {"op": "insert", "table": "Config", "row": {"connections": ["named-uuid", "clients"]}},
    ]
    call("ovsdb-tool", "transact", LISTENERS, json.dumps(["Local_Config", *rows]))


def remove_predecessors(name: str) -> None:
    """A member that lost its volume has joined as a new one, and the old one would count as down for ever."""
    control = ("ovn-appctl", f"--target={CONTROL}")
    status = call(*control, "cluster/status", name)
    servers = re.findall(r"^ +(\w+) \(\w+ at (\S+)\)( \(self\))?", status, re.MULTILINE)
    for server, address, is_self in servers:
        if not is_self and f"\nAddress: {address}\n" in status:
            call(*control, "cluster/kick", name, server)
            say(f"the earlier member {server} is removed")


def upgrade(schema: str, name: str) -> None:
    """Only forwards: converting to an older schema would drop columns."""
    versions = (
        call("ovsdb-client", "get-schema-version", SOCKET, name),
        call("ovsdb-tool", "schema-version", schema),
    )
    stored, ours = ([int(part) for part in each.split(".")] for each in versions)
    if stored < ours:
        call("ovsdb-client", "convert", SOCKET, schema)
        say(f"schema converted from {versions[0]} to {versions[1]}")


def main(settings: Settings) -> None:
    schema = f"/usr/share/ovn/ovn-{settings['short']}.ovsschema"
    file, name = f"/var/lib/ovn/ovn{settings['short']}_db.db", call("ovsdb-tool", "schema-name", schema)
    READY.unlink(missing_ok=True)
    if not Path(file).exists():
        create(file, schema, name, settings)
    listen(settings)
    remotes = [f"--remote=p{SOCKET}", "--remote=db:Local_Config,Config,connections"]
    with running(["ovsdb-server", file, LISTENERS, f"--unixctl={CONTROL}", *remotes, *settings["tls"]]):
        call("ovsdb-client", "wait", SOCKET, name, "connected")
        remove_predecessors(name)
        upgrade(schema, name)
        if os.environ["POD_NAME"].endswith("-0"):
            # ovn-controller can crash on a database without its global row.
            call(f"ovn-{settings['short']}ctl", "--no-leader-only", f"--db={SOCKET}", "init")
        READY.touch()


if __name__ == "__main__":
    run(main)
