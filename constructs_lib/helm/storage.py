"""Values whose shape is their own: backends, stores, Ceph keys and OSDs."""

import re
from collections.abc import Sequence

from constructs_lib.helm import options
from constructs_lib.helm.draft import Hidden, Item, Target
from constructs_lib.helm.overrides import find_overrides
from constructs_lib.helm.release import Release
from constructs_lib.helm.values import Key, canonical, merged
from constructs_lib.spec.scalars import lossless

_RBD = "cinder.volume.drivers.rbd.RBDDriver"
_OWN_CEPH = "every client uses the cloud's one Ceph cluster"


def ceph_key(release: Release, user: str, secret: Key) -> None:
    """Upstream's Jobs have put each client's key into a Secret that no release owns."""
    release.put(("cloud", "ceph", "keys", user), {"secret": secret.take(), "key": "key"}, secret)
    release.carry("cloud.ceph.config_map", release.at("ceph_client.configmap"))


def hypervisor_key(release: Release) -> None:
    """Upstream's pods fetch cinder's key with the admin's, unless the values hold it."""
    client = release.at("conf.ceph.cinder")
    user, given = client.at("user").take(), client.at("keyring")
    if not release.at("conf.ceph.enabled").on():
        return
    if given.take():
        release.put(("cloud", "ceph", "keys", user), Hidden(given.take()), given)
    elif not release.draft.get(("cloud", "ceph", "keys", user)):
        release.put(("cloud", "ceph", "keys", user), {"secret": "cinder-volume-rbd-keyring", "key": "key"})
    release.carry("cloud.ceph.config_map", release.at("ceph_client.configmap"))
    release.at("ceph_client.user_secret_name").skip("no pod gets Ceph's admin key")


def _section(release: Release, given: Key, place: Target, own: dict[str, str]) -> None:
    """A backend or a store. `own` are the options that are fields here."""
    for name, field in own.items():
        release.carry((*place, field), given.child(name))
    for key in given.children():
        if key.name.endswith("_ceph_conf") and key.take() != "/etc/ceph/ceph.conf":
            key.refuse(f"{_OWN_CEPH}; the backend stays down until you mount this file and its key")
            release.put((*place, "options", key.name), key.take())
        elif found := options.option(release, key, place[-1]):
            release.put((*place, "options", found[1]), found[2], key)
            release.draft.options.append((release.name, "", release.target((*place, "options", found[1]))))


def cinder(release: Release) -> None:
    conf = release.at("conf.cinder.DEFAULT")
    enabled = conf.at("enabled_backends").words()
    release.at("conf.backends").skip("it is not in `enabled_backends`")
    for name in enabled:
        given, place = release.at("conf.backends").child(name), ("backends", name)
        given = given if given.is_set else release.at("conf.cinder").child(name)
        driver = given.at("volume_driver")
        if not driver.take():
            raise conf.at("enabled_backends").error("names a backend that has no `volume_driver`")
        own = {"volume_backend_name": "backend_name"}
        release.put((*place, "type"), "rbd" if driver.take() == _RBD else "driver", driver)
        if driver.take() == _RBD:
            # The driver's own default, which ours is not.
            release.put((*place, "pool"), given.at("rbd_pool").take() or "rbd", given.at("rbd_pool"))
            own["rbd_user"] = "user"
            external = given.at("rbd_ceph_conf").value not in (None, "/etc/ceph/ceph.conf")
            secret = release.at(f"secrets.rbd.volume{'_external' if external else ''}")
            ceph_key(release, given.at("rbd_user").take() or "cinder", secret)
            if not external and not release.draft.get(("cloud", "ceph", "secret_uuid")):
                release.carry("cloud.ceph.secret_uuid", given.at("rbd_secret_uuid"))
        else:
            own["volume_driver"] = "driver"
        _section(release, given, place, own)
    # The types exist, and their properties may have been edited since.
    release.put("volume_types", {})
    release.at("conf.enable_iscsi").skip("a backend that is not RBD gets the host's iSCSI by itself")
    if "backup" in release.running:
        _backups(release, conf)


def _backups(release: Release, conf: Key) -> None:
    driver = conf.at("backup_driver")
    kind = next((each for each in ("swift", "ceph", "nfs") if f".drivers.{each}" in driver.take()), None)
    if not kind or release.at("backup.external_ceph_rbd.enabled").on():
        (release.at("backup.external_ceph_rbd") if kind else driver).refuse(
            "backups go to Swift, NFS, S3 or the cloud's Ceph; `backup` is off, and Helm's pod stays"
        )
        release.put("backup.enabled", False)
        return
    release.put("backup.target.type", kind.replace("ceph", "rbd"), driver)
    if kind == "ceph":
        release.carry("backup.target.pool", conf.at("backup_ceph_pool"))
        release.carry("backup.target.user", conf.at("backup_ceph_user"))
        ceph_key(release, conf.at("backup_ceph_user").take(), release.at("secrets.rbd.backup"))
    if kind == "nfs":
        share = conf.at("backup_share")
        for field, text in zip(("server", "path"), share.take().partition(":")[::2], strict=True):
            release.put(f"backup.target.{field}", text, share)


def glance(release: Release) -> None:
    conf, storage = release.at("conf.glance"), release.at("storage")
    main = {"rbd": "rbd", "swift": "swift", "pvc": "file"}.get(storage.take())
    if not main:
        raise storage.error("only images in `rbd`, `swift` or `pvc` can be taken over")
    listed = conf.at("DEFAULT.enabled_backends")
    types = dict(each.partition(":")[::2] for each in listed.words()) or {"http": "http", main: main}
    # Unless it is the main store, upstream's file store is a folder that goes with the pod.
    types = {name: kind for name, kind in types.items() if kind != "file" or main == "file"}
    for name in ("file", "rbd", "swift"):
        for key in conf.child(name).children() if name not in types else ():
            key.skip("the store is not in use")
    for name, kind in types.items():
        given, place = conf.child(name), ("stores", name)
        if kind not in ("rbd", "swift", "file"):
            continue
        release.put((*place, "type"), kind, storage)
        if kind == "rbd":
            ceph_key(release, given.at("rbd_store_user").take() or "glance", release.at("secrets.rbd"))
        if kind == "file":
            release.put((*place, "storage", "claim"), "glance-images")
            release.put((*place, "shared"), "ReadWriteMany" in release.at("volume.accessModes").words())
            release.at("volume").skip("the claim stays as it is")
        own = {"rbd_store_pool": "pool", "rbd_store_user": "user", "swift_store_container": "container"}
        _section(release, given, place, own)
    chosen = conf.at("glance_store.default_backend")
    release.put("default_store", chosen.take() or main, chosen)
    options.default(release, "DEFAULT.enabled_backends", ",".join(map(":".join, types.items())), listed)


def gnocchi(release: Release) -> None:
    storage = release.at("conf.gnocchi.storage")
    if storage.at("driver").take() != "ceph":
        raise storage.at("driver").error("only measures in Ceph can be taken over")
    release.put("storage.type", "ceph")
    release.carry("storage.pool", storage.at("ceph_pool"))
    release.carry("storage.user", storage.at("ceph_username"))
    ceph_key(release, storage.at("ceph_username").take(), release.at("secrets.rbd"))


def _ceph_options(release: Release, section: Key, place: Target) -> None:
    for key in section.children():
        name = key.name.replace(" ", "_")
        if key.path in key.values.verdicts:
            continue
        if re.match("filestore|osd_(mkfs|mount|journal|crush_update)", name):
            key.skip("every OSD is BlueStore, and its pod places it")
        elif re.search("(password|_token|_keys?|secret|^key|keyring)$", name):
            key.refuse("it may be a password; name a Secret for it")
        elif key.take():
            release.put((*place, name), lossless(key.take()), key)


def ceph_rgw(release: Release) -> None:
    _ceph_options(release, release.at("conf.rgw.config"), ("conf",))
    if release.at("conf.rgw_ks.enabled").on():
        _ceph_options(release, release.at("conf.rgw_ks.config"), ("conf",))
    else:
        release.put("keystone", None)
    release.put("s3_admin.enabled", False)


def ceph_osd(release: Release, namespace: str, hosts: Sequence[str]) -> None:
    """`hosts` are all that have upstream's node label."""
    release.put("namespace", namespace)
    ceph, shared = release.at("conf.ceph"), release.at("conf.storage")
    fsid, monitors = ceph.at("global.fsid"), ceph.at("global.mon_host")
    release.carry("fsid", fsid)
    suffix = release.at("endpoints.cluster_domain_suffix").take()
    given = [re.sub(r"^\[?v\d:|/0\]?$|(?<=\d)\]$", "", each) for each in monitors.words()]
    release.put("mon_hosts", given or [f"ceph-mon-discovery.{namespace}.svc.{suffix}"], monitors)
    for section in ("global", "osd"):
        _ceph_options(release, ceph.child(section), ("conf", section))
    release.at("deploy.osd_force_repair").skip("no disk that holds anything is ever wiped")
    entries = list(find_overrides(release, "osd", "conf.overrides").at("hosts").items())
    own = {each.at("name").take(): each.at("conf") for each in entries}
    others = {host: release.at("conf") for host in hosts if host not in own}
    if shared.at("osd").is_set and not hosts:
        shared.at("osd").refuse("name the hosts that have these disks, with --osd-hosts")
    groups: dict[str, Target] = {}
    for host, conf in (own | others).items():
        if not fsid.is_set:
            conf.at("storage").refuse("OSDs need `conf.ceph.global.fsid`, which `ceph fsid` prints")
            continue
        storage = merged(shared.value, conf.at("storage").value or {})
        content = repr([canonical(storage), canonical(conf.at("ceph").value) if host in own else None])
        if content in groups:
            release.draft.get(release.target((*groups[content], "hosts"))).append(host)
            if host in own:
                conf.mark("carried")
        else:
            groups[content] = ("groups", Item(host))
            _group(release, groups[content], host, conf, shared)


def _group(release: Release, place: Target, host: str, conf: Key, shared: Key) -> None:
    def of(name: str) -> Key:
        return conf.at(f"storage.{name}") if conf.at("storage").has(name) else shared.at(name)

    devices = []
    for disk in of("osd").items():
        if disk.at("data.type").take() == "directory":
            disk.refuse("an OSD needs a block device")
            continue
        devices.append(disk.at("data.location").take())
        for name in ("block_db", "block_wal", "journal"):
            disk.child(name).skip("an OSD finds its own DB and WAL; for a new disk, give `db`")
    release.put((*place, "name"), host, conf.at("storage"))
    release.put((*place, "hosts"), [host], conf.at("storage"))
    release.put((*place, "devices"), devices, of("osd"))
    release.carry((*place, "device_class"), of("device_class"))
    bucket = of("failure_domain").take()
    if of("failure_domain_name").on() and bucket != "host":
        field = ("rack",) if bucket == "rack" else ("crush_location", bucket)
        release.carry((*place, *field), of("failure_domain_name"))
    for section in ("global", "osd") if conf.path != ("conf",) else ():
        _ceph_options(release, conf.at("ceph").child(section), (*place, "conf", section))
