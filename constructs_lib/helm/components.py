"""Workloads: which run, their images, and how many pods of what size go where."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from constructs_lib.helm.release import Release
from constructs_lib.helm.table import CHARTS, HINTS, SET_UP, Component
from constructs_lib.helm.values import Key
from constructs_lib.k8s.components import CronJob, Job, Replicated, Workload
from constructs_lib.site import plugins
from constructs_lib.spec.reader import fields_of

_SWITCHES = ("deployment_", "daemonset_", "statefulset_", "cron_job_", "cron_", "job_")
_RESOURCES = ("pod.resources.ovs", "pod.resources.agent", "pod.resources")
_PROBE = {
    "enabled": "enabled",
    "params.initialDelaySeconds": "initial_delay",
    "params.periodSeconds": "period",
    "params.timeoutSeconds": "timeout",
    "params.failureThreshold": "failures",
}
_DEPLOYMENT = {
    "revision_history": "revision_history",
    "pod_replacement_strategy": "rollout.strategy",
    "rolling_update.max_unavailable": "rollout.max_unavailable",
    "rolling_update.max_surge": "rollout.max_surge",
}
_DAEMON_SET = {"min_ready_seconds": "rollout.min_ready_seconds", "max_unavailable": "rollout.max_unavailable"}
_IMAGE = re.compile(r"(?P<registry>.+)/[^/]+:(?P<release>20\d\d\.[12])-(?P<distribution>\w+)")


def fields(chart: str) -> dict[str, Any]:
    return fields_of(plugins.spec_type(chart))[0]


def kind_of(chart: str, key: str) -> Any:
    """The class of a field, which may be optional."""
    hint = fields(chart)[key]
    return (get_args(hint) or [hint])[0]


def rows(chart: str) -> dict[str, Component]:
    return {key: row for key, row in {**CHARTS[chart].components, **SET_UP}.items() if key in fields(chart)}


def find(release: Release, key: str, *tables: str) -> Key:
    """A component's entry in the first of these tables that has one."""
    own = [key, *rows(release.name)[key].aliases.split()]
    chart = release.name.partition("-")[0]
    for table in map(release.at, tables):
        for name in (each for alias in own for each in (alias, f"{chart}_{alias}")):
            for spelling in filter(table.has, (name, name.replace("_", "-"))):
                return table.child(spelling)
    return Key(release.values, (*tables[0].split("."), key), None, None)


def components(release: Release) -> None:
    for key, row in rows(release.name).items():
        kind = kind_of(release.name, key)
        switches = _switches(release, key, row)
        wanted = not row.when or row.when[1] in release.at(row.when[0]).words()
        # A switch without DPDK would cut its guests off.
        wanted &= not (key in ("server", "ovs_agent") and "ovs" in row.aliases and _has_dpdk(release))
        on = [each.on() for each in switches]
        optional = get_args(fields(release.name)[key])
        if wanted and (any(on) or not on):
            release.running.add(key)
            if optional:
                release.put(f"{key}.enabled", True, *switches)
            _component(release, key, kind)
            continue
        if not optional:
            release.put(f"{key}.enabled", False, *switches)
        for table in ("labels", "labels.agent", "pod.replicas", "pod.resources", "pod.probes", "pod.mounts"):
            find(release, key, table).skip("the component does not run")
        for file in row.files.split():
            release.at(f"conf.{file}").skip("the component does not run")
    if (labels := release.at("labels.job")).changed:
        for key, hint in fields(release.name).items():
            if isinstance(hint, type) and issubclass(hint, Job | CronJob):
                _nodes(release, key, labels)
    release.carry("cloud.images.pull_policy", release.at("images.pull_policy"))


def _has_dpdk(release: Release) -> bool:
    if found := release.at("conf.ovs_dpdk.enabled").on():
        release.at("conf.ovs_dpdk").refuse(HINTS[r"conf\.ovs_dpdk"])
    return found


def _switches(release: Release, key: str, row: Component) -> list[Key]:
    manifests = release.at("manifests")
    own = [key, *row.aliases.split()]
    names = [
        start + each for start in _SWITCHES for alias in own for each in (alias, f"{release.name}_{alias}")
    ]
    # A chart with one workload names its switch by the kind alone.
    names += ["deployment", "daemonset", "statefulset"] if key not in SET_UP else []
    return [manifests.child(name) for name in names if manifests.has(name)]


def _component(release: Release, key: str, kind: type[Workload]) -> None:
    def carry(source: Key, table: Mapping[str, str], under: str = key) -> None:
        for path, field in table.items():
            release.carry(f"{under}.{field}", source.at(path), always=False)

    is_job = issubclass(kind, Job | CronJob)
    _resources(release, key, *(["pod.resources.jobs"] if is_job else _RESOURCES))
    if issubclass(kind, CronJob):
        carry(find(release, key, "jobs"), {"cron": "schedule"})
    if is_job:
        return
    if (labels := find(release, key, "labels", "labels.agent")).changed:
        _nodes(release, key, labels)
    own = fields_of(kind)[0]
    replicas = find(release, key, "pod.replicas")
    if "replicas" in own:
        release.carry(f"{key}.replicas", replicas)
    upgrades = release.at("pod.lifecycle.upgrades")
    if issubclass(kind, Replicated):
        carry(upgrades.at("deployments"), _DEPLOYMENT)
    elif not replicas.is_set:
        carry(upgrades.at("daemonsets"), {"pod_replacement_strategy": "rollout.strategy"})
        carry(find(release, key, "pod.lifecycle.upgrades.daemonsets"), _DAEMON_SET)
    carry(find(release, key, "pod.lifecycle.termination_grace_period"), {"timeout": "grace_period"})
    for container in list(find(release, key, "pod.probes").children())[-1:]:
        for probe in ("startup", "readiness", "liveness"):
            carry(container.child(probe), _PROBE, f"{key}.probes.{probe}")
    if "service" in own:
        network = find(release, key, "network")
        network = release.at("network") if release.at("network").has("node_port") else network
        if network.at("node_port.enabled").on():
            release.carry(f"{key}.service.node_port", network.at("node_port.port"))
            release.carry(f"{key}.service.local_traffic", network.at("external_policy_local"))
    if "processes" in own:
        name = "api" if key == "server" else "api_cfn" if key == "cfn" else key
        carry(release.at(f"conf.CHART_{name}_uwsgi.uwsgi"), {"processes": "processes"})


def _nodes(release: Release, key: str, labels: Key) -> None:
    name, value = labels.at("node_selector_key").take(), labels.at("node_selector_value").take()
    release.put(f"{key}.node_selector", {name: value}, labels)


def _resources(release: Release, key: str, *tables: str) -> None:
    given = find(release, key, *tables)
    if not release.at("pod.resources.enabled").on():
        release.at("pod.resources").skip("`pod.resources.enabled` is off, so upstream ignores it too")
        return
    for side in ("requests", "limits"):
        for each in given.child(side).children():
            release.carry((key, "resources", side, each.name), each)


def images(release: Release) -> None:
    """The commonest image is the chart's. A tag's release and registry become the cloud's."""
    tags = dict(_tags(release))
    if not tags:
        return
    main = Counter(each.take() for each in tags.values()).most_common(1)[0][0]
    origin = next(each for each in tags.values() if each.take() == main)
    for key, each in tags.items():
        if each.take() != main:
            release.carry(f"{key}.image", each)
    if "image" in fields(release.name):
        release.carry("image", origin)
    else:
        release.carry(f"{next(iter(tags))}.image", origin, always=False)
    draft = release.draft
    if (parts := _IMAGE.fullmatch(main)) and not draft.get(("cloud", "release")):
        for field, text in parts.groupdict().items():
            release.put(f"cloud.{field}" if field == "release" else f"cloud.images.{field}", text, origin)
    for field, name in (("entrypoint", "dep_check"), ("client", "ks_user")):
        release.carry(f"cloud.images.{field}", release.at(f"images.tags.{name}"))


def _tags(release: Release) -> Iterator[tuple[str, Key]]:
    """Of the components that run in the service's own image."""
    for key in rows(release.name):
        tag = find(release, key, "images.tags")
        own = key == "db_sync" or not issubclass(kind_of(release.name, key), Job | CronJob)
        if own and key in release.running and tag.is_set:
            yield key, tag
