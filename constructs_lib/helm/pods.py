"""What a chart adds to its pods, as mixins. One that every chart has is written once."""

import re
from collections.abc import Sequence
from typing import Any

from constructs_lib.helm.components import find, kind_of, rows
from constructs_lib.helm.draft import Draft, Item, Setting
from constructs_lib.helm.release import Release
from constructs_lib.helm.values import Key
from constructs_lib.k8s.components import Replicated
from constructs_lib.k8s.names import COMPONENT, INSTANCE
from constructs_lib.k8s.objects import present
from constructs_lib.spec.passwords import looks_secret

_TOLERATION = {name: name for name in ("key", "value", "effect", "operator")}
_TOLERATION["tolerationSeconds"] = "toleration_seconds"
_CLASSES = {"pod.priorityClassName": "priority", "pod.runtimeClassName": "runtime-class"}


def pods(release: Release) -> None:
    for group in release.at("pod.tolerations").children():
        if group.name.replace("_", "-") not in (release.name, "ovn-controller", "osd", "rgw"):
            continue
        if not group.at("enabled").on():
            group.at("tolerations").skip("`enabled` is off, so upstream ignores it too")
            continue
        for each in group.at("tolerations").items():
            given = {field: each.child(name).take() for name, field in _TOLERATION.items()}
            release.mixin(each, "", "toleration", **present(**given))
    kubernetes_labels = release.at("pod.labels.include_app_kubernetes_io")
    if kubernetes_labels.is_set and not kubernetes_labels.on():
        release.mixin(
            kubernetes_labels, "", "selector", remove=["app.kubernetes.io/name", COMPONENT, INSTANCE]
        )
    running = [key for key in rows(release.name) if key in release.running]
    for key in ["", *running]:
        _annotations(release, key, _entry(release, key, "annotations.pod"))
        if key:
            _mounts(release, key, find(release, key, "pod.mounts"))
            for table, kind in _CLASSES.items():
                if (given_class := find(release, key, table)).is_set:
                    release.mixin(given_class, key, kind, class_name=given_class.take())
    # Upstream lets the default win over a component's own, and puts both into selectors.
    for key in [*running, ""]:
        if (labels := _entry(release, key, "pod.labels")).is_set:
            release.mixin(labels, key, "selector", add=_texts(labels))
    _apart(release, [key for key in running if issubclass(kind_of(release.name, key), Replicated)])


def _entry(release: Release, key: str, table: str) -> Key:
    return find(release, key, table) if key else release.at(f"{table}.default")


def _texts(mapping: Key) -> dict[str, Any]:
    return {each.name: each.value for each in mapping.children() if each.value is not None}


def _annotations(release: Release, key: str, given: Key) -> None:
    texts = _texts(given)
    for name, text in list(texts.items()):
        if looks_secret("", str(text)) or re.search("(?i)password|(token|secret|api.?key)$", name):
            given.child(name).refuse("it may hold a password; if not, add it with an `annotations` mixin")
            del texts[name]
    if texts:
        release.mixin(given, key, "annotations", annotations=texts)


def _mounts(release: Release, key: str, given: Key) -> None:
    for container in (each for each in given.children() if not each.name.startswith("init_")):
        volumes = {each.at("name").take(): each for each in container.at("volumes").items()}
        for mount in container.at("volumeMounts").items() if container.changed else ():
            volume = volumes.get(mount.at("name").take())
            if not volume or not isinstance(volume.value, dict):
                mount.refuse("it names no volume of this list")
                continue
            if re.search(r"passw\w*': |(secret|token)': '", repr(volume.value), re.IGNORECASE):
                mount.refuse("its volume holds a password")
                continue
            volume.mark("carried")
            if mount.at("mountPropagation").is_set:
                mount.at("mountPropagation").refuse("the `mount` mixin sets none; use a `patch`")
            fields = present(path=mount.at("mountPath").take(), sub_path=mount.at("subPath").take())
            source = {name: value for name, value in volume.value.items() if name != "name"}
            release.mixin(mount, key, "mount", **fields, volume=source, read_only=mount.at("readOnly").on())
            release.mixins[-1] = release.mixins[-1]._replace(origins=[mount, volume])


def _apart(release: Release, keys: Sequence[str]) -> None:
    anti = release.at("pod.affinity.anti")
    for key in ["", *keys] if keys else ():
        names = ("type", "topologyKey", "weight")
        own = [_entry(release, key, f"pod.affinity.anti.{name}") for name in names]
        if changed := [each for each in own if each.changed]:
            kind, topology, weight = (
                each.take() or anti.at(f"{name}.default").take()
                for name, each in zip(names, own, strict=True)
            )
            strength = {"required": True} if kind.startswith("required") else present(weight=weight)
            release.mixin(changed[0], key, "anti-affinity", topology_key=topology, **strength)


def add_mixins(draft: Draft, releases: Sequence[Release]) -> None:
    def content(mixin: Setting) -> str:
        return repr(mixin.value | {"only": mixin.value["only"].get("component")})

    charts: dict[str, dict[str, Setting]] = {}
    for release in releases:
        for each in release.mixins:
            charts.setdefault(content(each), {})[release.name] = each
    for release in releases:
        for index, each in enumerate(release.mixins):
            alike = charts[content(each)]
            if len(alike) < len(releases) or "component" in each.value["only"]:
                draft.put(("mixins", Item(f"{release.name} {index}")), each.value, *each.origins)
            else:
                origins = [key for other in alike.values() for key in other.origins]
                draft.put(("mixins", Item(content(each))), each.value | {"only": {}}, *origins)
