"""The edge where foreign manifests come in: drop their nulls, and refuse what the model could not read."""

import re
from collections.abc import Iterable
from typing import Any

from constructs_lib.k8s.affinity import REQUIRED
from constructs_lib.k8s.pods import REPLICATED, TEMPLATE_PATHS
from constructs_lib.k8s.types import Manifest
from constructs_lib.model.ref import is_built_in
from constructs_lib.spec.errors import FieldPath, Problem, SpecError

# A shape is a type, a pattern, a list of one shape, or a mapping of field names to shapes. There `!` marks
# a required field, and `*` stands for every other field. Fields that the model does not read are kept.
_TEXTS = {"*": str}
_METADATA = {"name": str, "namespace": str, "labels": _TEXTS, "annotations": _TEXTS}
_EXPRESSIONS = [{"key!": str, "operator!": str, "values": [str]}]
_SELECTOR = {"matchLabels": _TEXTS, "matchExpressions": _EXPRESSIONS}
_AMOUNTS = {"*": re.compile(r"\+?(\d+\.?\d*|\.\d+)([mkMGTPE]|[KMGTPE]i|[eE][-+]?\d\d?)?")}
_WHOLE = {"name!": str, "optional": bool}
_KEY = {**_WHOLE, "key!": str}
_ITEMS = {"items": [{"key!": str, "path!": str}]}
_CONTAINER = {
    "name!": str,
    "image": str,
    "env": [{"name!": str, "value": str, "valueFrom": {"configMapKeyRef": _KEY, "secretKeyRef": _KEY}}],
    "envFrom": [{"configMapRef": _WHOLE, "secretRef": _WHOLE}],
    "ports": [{"name": str, "containerPort!": int, "hostPort": int, "hostIP": str, "protocol": str}],
    "resources": {"requests": _AMOUNTS, "limits": _AMOUNTS},
    "securityContext": {"capabilities": {"add": [str]}},
    "volumeMounts": [{"name!": str, "mountPath!": str, "subPath": str}],
}
_POD = {
    "containers!": [_CONTAINER],
    "initContainers": [_CONTAINER],
    "volumes": [
        {
            "name!": str,
            "configMap": _WHOLE | _ITEMS,
            "secret": {"secretName!": str, **_ITEMS},
            "projected": {"sources": [{"configMap": _WHOLE | _ITEMS, "secret": _WHOLE | _ITEMS}]},
            "persistentVolumeClaim": {"claimName!": str},
            "hostPath": {"path!": str},
        }
    ],
    "affinity": {
        "nodeAffinity": {
            REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": _EXPRESSIONS, "matchFields": _EXPRESSIONS}]}
        },
        "podAntiAffinity": {
            REQUIRED: [{"topologyKey!": str, "labelSelector": _SELECTOR, "namespaces": [str]}]
        },
    },
    "imagePullSecrets": [{"name": str}],
    "nodeSelector": _TEXTS,
    "overhead": _AMOUNTS,
    "tolerations": [dict.fromkeys(("key", "operator", "value", "effect"), str)],
    "topologySpreadConstraints": [{"topologyKey!": str}],
    **dict.fromkeys(("nodeName", "serviceAccount", "serviceAccountName"), str),
    **dict.fromkeys(("priorityClassName", "runtimeClassName"), str),
}
_CLAIM = {"storageClassName": str, "resources": {"requests": _AMOUNTS}}
_CONTROLLER = {
    "template!": {"metadata": _METADATA, "spec!": _POD},
    "replicas": int,
    "updateStrategy": {},
    "volumeClaimTemplates": [{"metadata!": {"name!": str}, "spec": _CLAIM}],
}
_ROLE = {
    "rules": [{"verbs!": [str], **{key: [str] for key in ("apiGroups", "resources", "resourceNames")}}],
    "aggregationRule": {"clusterRoleSelectors": [_SELECTOR]},
}
_NAMED = {"kind!": str, "name!": str, "namespace": str}
_DATA = {"data": _TEXTS, "stringData": _TEXTS, "binaryData": _TEXTS}
_KINDS: dict[str, dict[str, Any]] = {
    **{kind: {"spec!": _CONTROLLER} for (_, kind), path in TEMPLATE_PATHS.items() if len(path) == 2},
    **{kind: {"spec!": _CONTROLLER | {"selector!": _SELECTOR}} for kind in (*REPLICATED, "DaemonSet")},
    "CronJob": {"spec!": {"jobTemplate!": {"metadata": _METADATA, "spec!": _CONTROLLER}}},
    "Pod": {"spec!": _POD},
    "Service": {"spec": {"selector": _TEXTS, "ports": [{}]}},
    "ConfigMap": _DATA,
    "Secret": _DATA,
    "Role": _ROLE,
    "ClusterRole": _ROLE,
    "RoleBinding": {"roleRef!": _NAMED, "subjects": [_NAMED]},
    "ClusterRoleBinding": {"roleRef!": _NAMED, "subjects": [_NAMED]},
    "HorizontalPodAutoscaler": {"spec": {"scaleTargetRef": _NAMED, "minReplicas": int}},
    "PersistentVolumeClaim": {"spec": _CLAIM},
    "Ingress": {"spec": {"tls": [{"secretName": str}]}},
    "Certificate": {"spec": {"secretName": str}},
    "CustomResourceDefinition": {"spec": {"names": {}}},
    "Node": {
        "spec": {"taints": [{"key!": str, "value": str, "effect!": str}]},
        "status": {"allocatable": _AMOUNTS},
    },
}
_OBJECT = {"apiVersion!": str, "kind!": str, "metadata!": {**_METADATA, "name!": str}, "spec": {}}
_WORDS = {str: "a string", int: "a whole number", bool: "true or false", list: "a list", dict: "a mapping"}


def _fit(value: Any, shape: Any, path: FieldPath, problems: list[Problem]) -> Any:
    """Messages leave the value out, since it may be a secret."""
    if isinstance(shape, re.Pattern):
        if not shape.fullmatch(str(value)):
            problems.append(Problem(path, "must be a quantity, such as 500m or 2Gi"))
        return value
    wanted = shape if isinstance(shape, type) else type(shape)
    if not isinstance(value, wanted):
        hint = "; put it in quotes" if wanted is str and not isinstance(value, list | dict) else ""
        problems.append(Problem(path, f"must be {_WORDS[wanted]}{hint}"))
    elif isinstance(value, list):
        return [_fit(item, shape[0], (*path, index), problems) for index, item in enumerate(value)]
    elif isinstance(value, dict):
        fitted = {}
        for key, item in value.items():
            if item is not None:
                inner = shape.get(f"{key}!", shape.get(key, shape.get("*")))
                fitted[str(key)] = item if inner is None else _fit(item, inner, (*path, str(key)), problems)
            elif shape is _TEXTS:
                fitted[str(key)] = ""
        missing = (key[:-1] for key in shape if key.endswith("!") and key[:-1] not in fitted)
        problems.extend(Problem((*path, key), "is missing") for key in missing)
        return fitted
    return value


def readable(documents: Iterable[Any], place: str = "") -> list[Manifest]:
    """The objects in some YAML documents, with each `List` opened."""
    manifests: list[Manifest] = []
    problems: list[Problem] = []
    for number, document in enumerate(documents, 1):
        kind = str(document.get("kind", "")) if isinstance(document, dict) else ""
        if kind.endswith("List") and isinstance(document.get("items"), list):
            manifests += readable(document["items"], place)
        elif document is not None:
            own: list[Problem] = []
            if kind and isinstance(metadata := document.get("metadata"), dict) and "generateName" in metadata:
                document = document | {"metadata": {"name": metadata["generateName"], **metadata}}
            manifest = _fit(document, _OBJECT, (), own)
            name = f"document {number}" if own else f"{kind} {manifest['metadata']['name']}"
            if not own and (is_built_in(manifest["apiVersion"]) or kind == "Certificate"):
                manifest = _fit(manifest, _KINDS.get(kind, {}), (), own)
            problems += (each._replace(place=f"{place}: {name}" if place else name) for each in own)
            manifests.append(manifest)
    if problems:
        raise SpecError(problems)
    return manifests


def well_formed(document: Any) -> Manifest:
    """One object that a user wrote or patched. Problems have their path in it."""
    try:
        (manifest,) = readable([document])
    except SpecError as error:
        raise SpecError(each._replace(place="") for each in error.problems) from None
    except ValueError:
        raise SpecError([Problem((), "must be one object, not a list of them")]) from None
    return manifest
