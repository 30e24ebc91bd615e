"""The steps of an import, in order."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from constructs_lib.helm import addresses, endpoints, hosts, options, report, services, storage
from constructs_lib.helm.components import components, fields, images
from constructs_lib.helm.draft import Draft, Hidden, Secrets
from constructs_lib.helm.pods import add_mixins, pods
from constructs_lib.helm.public import choose_domain, public
from constructs_lib.helm.release import Release
from constructs_lib.helm.table import BUILT_IN_KEYS, CHARTS, LEFT_IN_PLACE, NOTES, PASSWORDS
from constructs_lib.helm.trim import share_queue_options, trim
from constructs_lib.helm.values import Values
from constructs_lib.site.file import SiteSpec
from constructs_lib.spec.errors import Problem, not_among, refuse

_SHAPES: dict[str, Callable[[Release], None]] = {
    "barbican": services.barbican,
    "ceilometer": services.ceilometer,
    "ceph-rgw": storage.ceph_rgw,
    "cinder": storage.cinder,
    "glance": storage.glance,
    "gnocchi": storage.gnocchi,
    "horizon": services.horizon,
    "keystone": services.keystone,
    "libvirt": hosts.libvirt,
    "neutron": hosts.neutron,
    "nova": hosts.nova,
    "ovn": hosts.ovn,
}
"""For values that no row of the table can carry, such as a list of backends."""


class Installation(NamedTuple):
    """What Helm knows, and values files do not say."""

    namespace: str = "openstack"
    release_names: Mapping[str, str] = {}
    ceph_namespace: str = "ceph"
    osd_hosts: Sequence[str] = ()


class Imported(NamedTuple):
    site: SiteSpec
    secrets: Secrets
    findings: list[tuple[str, Problem]]
    """Each is `not supported`, `not needed` or a `note`."""


def import_values(files: Mapping[str, Sequence[Path]], installed: Installation = Installation()) -> Imported:  # noqa: B008
    known = [*CHARTS, *LEFT_IN_PLACE]
    for name in sorted(files.keys() - known):
        raise refuse(not_among(name, known, "chart"))
    for name in sorted(installed.release_names.keys() - files.keys()):
        raise refuse(not_among(name, files, "chart"), "--release-name")
    draft = Draft(installed.namespace)
    draft.put(("cloud", "namespace"), installed.namespace)
    releases = [Release(draft, Values(name, files[name])) for name in known if name in files]
    charts = [each for each in releases if each.name in CHARTS]
    for release in releases:
        release.carry("cloud.cluster_domain", release.at("endpoints.cluster_domain_suffix"))
        if release.name in CHARTS:
            _chart(release, installed, has_keystone="keystone" in files)
        else:
            _server(release)
    if not charts:
        namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": installed.namespace}}
        draft.put(("objects",), [namespace])
    choose_domain(draft)
    add_mixins(draft, charts)
    share_queue_options(draft, [each.name for each in charts if _has_queue(each)])
    trim(draft)
    site, secrets = draft.settle()
    findings = [each for release in releases for each in report.findings(release.values)]
    notes = [("note", each) for each in dict.fromkeys(draft.notes)]
    return Imported(site, secrets, findings + notes)


def _has_queue(release: Release) -> bool:
    # Upstream's barbican has no worker, and so never uses its queue.
    return "queue" in fields(release.name) and release.name != "barbican"


def _chart(release: Release, installed: Installation, *, has_keystone: bool) -> None:
    name, own = release.name, fields(release.name)
    release.draft.tree["charts"][name] = {}
    group = release.at("release_group")
    if "release_name" in own and (called := group.take() or installed.release_names.get(name, name)) != name:
        release.put("release_name", called, group)
    components(release)
    images(release)
    for path, field in CHARTS[name].keys.items():
        component = field.partition(".")[0]
        if component in release.running or component not in CHARTS[name].components:
            release.carry(field, release.at(path.removeprefix("?")), always=path[0] != "?")
    for path, field in PASSWORDS.get(name, {}).items():
        release.hide(field, release.at(path))
    if name in BUILT_IN_KEYS:
        path, field, built_in = BUILT_IN_KEYS[name]
        release.put(field, Hidden(release.at(path).take() or built_in), release.at(path))
    if "database" in own:
        endpoints.database(release)
    if _has_queue(release):
        endpoints.queue(release)
    if "policy" in own or name == "ceph-rgw":
        endpoints.identity(release, has_keystone=has_keystone)
    endpoints.cache(release)
    public(release)
    pods(release)
    if name == "ceph-osd":
        storage.ceph_osd(release, installed.ceph_namespace, installed.osd_hosts)
    elif name in _SHAPES:
        _SHAPES[name](release)
    options.options(release)
    endpoints.guard_assumed(release)
    release.draft.notes += [Problem((name,), each) for each in NOTES.get(name, ())]


def _server(release: Release) -> None:
    """MariaDB or RabbitMQ stays under Helm, and is the cloud's external server."""
    endpoint, draft = release.at(f"endpoints.{LEFT_IN_PLACE[release.name]}"), release.draft
    is_database = release.name == "mariadb"
    part, field = ("database", "host") if is_database else ("queue", "hosts")
    if not draft.get(("cloud", part, field)):
        host = addresses.host(release, endpoint)
        release.put(("cloud", part, field), host if is_database else [host], endpoint)
        endpoints.admin(release, endpoint.at("auth.admin" if is_database else "auth.user"), part)
