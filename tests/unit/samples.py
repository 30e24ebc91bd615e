"""Small manifests for the tests of the model, the checks and the commands."""

import base64
import json

import yaml

from constructs_lib.k8s.affinity import REQUIRED

NAMESPACE = "cloud"
RBAC = "rbac.authorization.k8s.io"


def obj(kind, name, api="v1", *, namespace=NAMESPACE, labels=None, annotations=None, **body):
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    return {"apiVersion": api, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}, **body}


def workload(name, kind="Deployment", *, labels=None, container=None, spec=None, annotations=None, **pod):
    labels = labels or {"app": name}
    pod = {"containers": [{"name": "main", "image": "example/app:1", **(container or {})}], **pod}
    body = {"template": {"metadata": {"labels": labels}, "spec": pod}, **(spec or {})}
    if kind.endswith("Job"):
        pod["restartPolicy"] = "Never"
    else:
        body.setdefault("selector", {"matchLabels": labels})
    if kind == "CronJob":
        body = {"schedule": "0 * * * *", "jobTemplate": {"spec": body}}
    api = "batch/v1" if kind.endswith("Job") else "apps/v1"
    return obj(kind, name, api, labels=labels, annotations=annotations, spec=body)


def service(name, selector=None, **spec):
    return obj("Service", name, spec={"selector": selector or {"app": name}, "ports": [{"port": 80}], **spec})


def config_map(name, files, **options):
    return obj("ConfigMap", name, data=files, **options)


def secret(name, files, **options):
    return obj(
        "Secret", name, data={k: base64.b64encode(v.encode()).decode() for k, v in files.items()}, **options
    )


def mounting(holder, path="/etc/nova", container=None, **mount):
    """The arguments of `workload` for a pod that mounts this ConfigMap or Secret."""
    name = holder["metadata"]["name"]
    source = {"secret": {"secretName": name}} if holder["kind"] == "Secret" else {"configMap": {"name": name}}
    mounts = [{"name": "etc", "mountPath": path, **mount}]
    return {
        "volumes": [{"name": "etc", **source}],
        "container": {"volumeMounts": mounts, **(container or {})},
    }


def waiting(account="outsider", **variables):
    """The arguments of `workload` for a pod that waits: `waiting(service="db", jobs_json=[...])`."""
    env = [{"name": "NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}] + [
        {
            "name": f"DEPENDENCY_{name.upper()}",
            "value": value if isinstance(value, str) else json.dumps(value),
        }
        for name, value in variables.items()
    ]
    return {"serviceAccountName": account, "initContainers": [{"name": "init", "image": "wait", "env": env}]}


def rule(verbs, resources, group="", **more):
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split(), **more}


def binding(account, role, kind="Role"):
    subject = {"kind": "ServiceAccount", "name": account, "namespace": NAMESPACE}
    ref = {"apiGroup": RBAC, "kind": kind, "name": role}
    return obj("RoleBinding", account, f"{RBAC}/v1", roleRef=ref, subjects=[subject])


def account(name, *rules):
    return [
        obj("ServiceAccount", name),
        obj("Role", name, f"{RBAC}/v1", rules=list(rules)),
        binding(name, name),
    ]


def on_hosts(*hosts, operator="In"):
    match = {"key": "kubernetes.io/hostname", "operator": operator, "values": list(hosts)}
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [match]}]}}}


def apart(name, key):
    term = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": name}}}
    return {"podAntiAffinity": {REQUIRED: [term]}}


def written(path, objects):
    path.write_text(yaml.safe_dump_all(objects))
    return path
