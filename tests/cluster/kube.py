"""A small client for a test's API server: kubectl to apply, plain HTTP for the rest."""

import json
import ssl
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path


class KubeError(Exception):
    """The API server or kubectl refused. `code` is the HTTP status, or kubectl's exit code."""

    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def wait_until(check, what="the condition", timeout=120, interval=0.2, explain=str):
    """Poll `check` and return its first true result. `explain()` adds to the message of a time-out."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}\n{explain()}")
        time.sleep(interval)
    return result


def has_condition(manifest, name):
    conditions = manifest.get("status", {}).get("conditions", [])
    return any(c["type"] == name and c["status"] == "True" for c in conditions)


class Kube:
    def __init__(self, url, ca_file, token, folder):
        self.url = url
        self.ca_file = ca_file
        self.kubeconfig = folder / "kubeconfig"
        self._token = token
        self._tls = ssl.create_default_context(cafile=ca_file)
        self._cache = folder / "kubectl-cache"
        self._resources = {}
        cluster = {"server": url, "certificate-authority": str(ca_file)}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.write_text(json.dumps({"apiVersion": "v1", "kind": "Config", **config}))

    def kubectl(self, *args, stdin=None):
        command = ["kubectl", f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self._cache}", *args]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=300)
        if done.returncode:
            raise KubeError(done.returncode, f"kubectl {' '.join(map(str, args))}: {done.stderr}")
        return done.stdout

    def apply(self, source, *args):
        """Apply a Path, YAML text, one manifest or several, with strict validation."""
        if isinstance(source, Path):
            return self.kubectl("apply", "--validate=strict", "--openapi-patch=false", "-f", source, *args)
        if not isinstance(source, str):
            items = [source] if isinstance(source, dict) else list(source)
            source = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
        return self.kubectl(
            "apply", "--validate=strict", "--openapi-patch=false", "-f", "-", *args, stdin=source
        )

    def open(self, method, path, body=None, *, content_type="application/json", token=None, timeout=60):
        headers = {"Authorization": f"Bearer {token or self._token}", "Content-Type": content_type}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        try:
            return urllib.request.urlopen(request, context=self._tls, timeout=timeout)
        except urllib.error.HTTPError as error:
            raise KubeError(error.code, f"{method} {path}: {error.read().decode()}") from None

    def request(self, method, path, body=None, **options):
        with self.open(method, path, body, **options) as response:
            return json.load(response)

    def path(self, kind, name=None, namespace=None):
        """The URL path of a kind (`Pod`, `pod` or `pods`), or of one object."""
        if kind.lower() not in self._resources:
            self._discover()
        prefix, plural = self._resources[kind.lower()]
        return "/".join(filter(None, [prefix, namespace and f"namespaces/{namespace}", plural, name]))

    def _discover(self):
        groups = self.request("GET", "/apis")["groups"]
        for prefix in ["/api/v1", *(f"/apis/{g['preferredVersion']['groupVersion']}" for g in groups)]:
            for resource in self.request("GET", prefix)["resources"]:
                if "/" not in resource["name"]:
                    for alias in (resource["name"], resource["kind"].lower()):
                        self._resources.setdefault(alias, (prefix, resource["name"]))

    def get(self, kind, name, namespace=None):
        """One object, or None."""
        return self._unless_missing("GET", self.path(kind, name, namespace))

    def list(self, kind, namespace=None, selector=""):
        query = urllib.parse.urlencode({"labelSelector": selector})
        return self.request("GET", f"{self.path(kind, None, namespace)}?{query}")["items"]

    def create(self, manifest):
        path = self.path(manifest["kind"], None, manifest["metadata"].get("namespace"))
        return self.request("POST", path, manifest)

    def patch(self, kind, name, namespace, change):
        """A JSON merge patch. `name` may end in `/status`."""
        path = self.path(kind, name, namespace)
        return self.request("PATCH", path, change, content_type="application/merge-patch+json")

    def delete(self, kind, name=None, namespace=None, *, now=False):
        """Delete one object or, with no name, all of a kind. Without a kubelet, bound pods need `now`."""
        options = {"propagationPolicy": "Background"} | ({"gracePeriodSeconds": 0} if now else {})
        self._unless_missing("DELETE", self.path(kind, name, namespace), options)

    def _unless_missing(self, method, path, body=None):
        try:
            return self.request(method, path, body)
        except KubeError as error:
            if error.code != 404:
                raise
            return None

    def add_namespace(self, name, labels=None):
        metadata = {"name": name, "labels": labels or {}}
        self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        wait_until(lambda: self.get("ServiceAccount", "default", name), f"the default account of {name}")
        return name

    def add_node(self, name, labels=None, taints=(), capacity=None, address=None):
        """A Node that is Ready, and stays so."""
        labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", **(labels or {})}
        capacity = {"cpu": "256", "memory": "1Ti", "ephemeral-storage": "1Ti", "pods": "250"} | (
            capacity or {}
        )
        status = {
            "capacity": capacity,
            "allocatable": capacity,
            "conditions": [{"type": "Ready", "status": "True"}],
            "addresses": [{"type": "InternalIP", "address": address}] if address else [],
        }
        metadata = {"name": name, "labels": labels}
        return self.create(
            {"kind": "Node", "metadata": metadata, "spec": {"taints": taints}, "status": status}
        )

    def token(self, account, namespace, **spec):
        """A service account's token. `spec` takes the fields of a TokenRequest."""
        path = self.path("ServiceAccount", f"{account}/token", namespace)
        return self.request("POST", path, {"spec": spec})["status"]["token"]

    def can(self, account, namespace, verb, resource, **attributes):
        """Whether RBAC allows it. `resource` reads as for kubectl: `pods/exec`, `jobs.batch`.

        `attributes` may give `name`, and `within` for a namespace other than the account's ("" for all).
        """
        resource, _, subresource = resource.partition("/")
        resource, _, group = resource.partition(".")
        attributes["namespace"] = attributes.pop("within", namespace)
        attributes |= {"verb": verb, "group": group, "resource": resource, "subresource": subresource}
        spec = {
            "user": f"system:serviceaccount:{namespace}:{account}",
            "groups": [
                "system:authenticated",
                "system:serviceaccounts",
                f"system:serviceaccounts:{namespace}",
            ],
            "resourceAttributes": attributes,
        }
        return self.request("POST", self.path("SubjectAccessReview"), {"spec": spec})["status"]["allowed"]
