"""A real Ceph cluster of plain processes: one mon, one mgr, and OSDs on sparse files."""

import json
import shutil
import subprocess
import uuid

from tests.cluster.kube import wait_until

FSID = "2f0b6a52-7c1e-4d55-9a43-0d6c1f3b8e77"
DISK_SIZE = 4 * 2**30

_CONF = """\
[global]
fsid = {fsid}
mon_host = {address}
public_addr = {address}
ms_bind_ipv6 = {ipv6}
ms_bind_ipv4 = {ipv4}
run_dir = {folder}
admin_socket =
crash_dir = {folder}/crash
log_file = {folder}/$name.log
mon_cluster_log_file = {folder}/cluster.log
mon_data = {folder}/mon
mgr_data = {folder}/mgr
keyring = {folder}/keyring
mgr_initial_modules =
mon_data_avail_crit = 1
auth_allow_insecure_global_id_reclaim = false
osd_pool_default_pg_num = 8
osd_pool_default_pg_autoscale_mode = off
[osd]
osd_data = {folder}/$name
keyring = {folder}/$name/keyring
[client]
log_file =
"""
_KEYS = {
    "mon.": {"mon": "allow *"},
    "client.admin": {"mon": "allow *", "osd": "allow *", "mgr": "allow *"},
    "mgr.a": {"mon": "allow profile mgr", "osd": "allow *"},
}


def sparse_file(path, size=DISK_SIZE):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)
    return path


class CephCluster:
    """`with CephCluster(folder, address, osds=3) as ceph:` starts one. Its failure timers are Ceph's own.

    For pods to reach it, `address` is the `network.gateway` of their `Cluster`.
    """

    def __init__(self, folder, address="127.0.0.1", *, osds=0):
        self.folder = folder
        self.address = address
        self.fsid = FSID
        self.conf = folder / "ceph.conf"
        self.keyring_file = folder / "keyring"
        self._osds = osds
        self._daemons = {}

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self._daemons.values():
            process.kill()
            process.wait()

    def _start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        ipv6 = ":" in self.address
        address = f"[{self.address}]" if ipv6 else self.address
        self.conf.write_text(
            _CONF.format(fsid=self.fsid, address=address, folder=self.folder, ipv6=ipv6, ipv4=not ipv6)
        )
        self.keyring_file.touch()
        for name, caps in _KEYS.items():
            options = [word for cap in caps.items() for word in ("--cap", *cap)]
            _run("ceph-authtool", self.keyring_file, "--gen-key", "--name", name, *options)
        self.run("ceph-mon", "--mkfs", "--id", "a")
        self.start("mon.a")
        self.start("mgr.a")
        for number in range(self._osds):
            self.add_osd(f"root=default host=host{number}")
        wait_until(lambda: sum(osd["up"] for osd in self.osds().values()) == self._osds, "the OSDs", 300)

    def start(self, name, *options):
        kind, _, daemon_id = name.partition(".")
        command = [f"ceph-{kind}", "--conf", self.conf, "--foreground", "--id", daemon_id, *options]
        self._daemons[name] = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def stop(self, name):
        process = self._daemons.pop(name)
        process.terminate()
        process.wait()

    def run(self, program, *words, stdin=None):
        """The output of a Ceph program, such as `rbd` or `radosgw-admin`, run as the admin."""
        return _run(program, "--conf", self.conf, *words, stdin=stdin)

    def tell(self, *words, stdin=None):
        return self.run("ceph", *words, stdin=stdin)

    def ask(self, *words):
        return json.loads(self.tell("--format", "json", *words))

    def osds(self):
        return {osd["osd"]: osd for osd in self.ask("osd", "dump")["osds"]}

    def keyring(self, name, **caps):
        """Make a user, as in `keyring("client.cinder", mon="profile rbd")`, and return its keyring's text."""
        return self.tell("auth", "get-or-create", name, *(word for cap in caps.items() for word in cap))

    def add_pool(self, name, application="rbd", *, rule="replicated_rule", groups=8):
        self.tell("osd", "pool", "create", name, groups, groups, "replicated", rule)
        self.tell("osd", "pool", "application", "enable", name, application)

    def add_osd(self, location, disk=None):
        """Format a sparse file, start its OSD and return its id."""
        osd_uuid, key = uuid.uuid4(), _run("ceph-authtool", "--gen-print-key").strip()
        osd_id = int(self.tell("-i", "-", "osd", "new", osd_uuid, stdin=json.dumps({"cephx_secret": key})))
        data = self.folder / f"osd.{osd_id}"
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir()
        (data / "block").symlink_to(sparse_file(disk or self.folder / f"disk{osd_id}"))
        (data / "keyring").write_text(f"[osd.{osd_id}]\nkey = {key}\n")
        options = ["--id", osd_id, "--osd-uuid", osd_uuid, "--keyfile", "-", "--no-mon-config"]
        self.run("ceph-osd", "--mkfs", *options, stdin=key)
        self.start(f"osd.{osd_id}", f"--crush-location={location}")
        return osd_id

    def is_clean(self):
        groups = self.ask("pg", "dump", "pgs_brief").get("pg_stats", [])
        osd_map = self.ask("osd", "dump")
        up = {osd["osd"] for osd in osd_map["osds"] if osd["up"]}
        return len(groups) == sum(pool["pg_num"] for pool in osd_map["pools"]) and all(
            group["state"] == "active+clean" and up.issuperset(group["acting"]) for group in groups
        )

    def wait_clean(self):
        wait_until(self.is_clean, "clean placement groups", 300, 1, lambda: self.tell("status"))


def _run(*words, stdin=None):
    done = subprocess.run(list(map(str, words)), input=stdin, capture_output=True, text=True, timeout=300)
    if done.returncode:
        raise AssertionError(f"{words} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout
