"""The Kubernetes API, called with the pod's own service account."""

import json
import os
import ssl
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


class ApiError(Exception):
    """The API server refused a call."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def namespaced(resource: str, api: str = "api/v1") -> str:
    """The path of a resource in the pod's namespace."""
    return f"/{api}/namespaces/{(ACCOUNT / 'namespace').read_text().strip()}/{resource}"


def call(method: str, path: str, body: object = None, timeout: float = 30) -> Any:
    """Make one call and return its JSON. A PATCH is a merge patch."""
    host = os.environ["KUBERNETES_SERVICE_HOST"]
    host = f"[{host}]" if ":" in host else host
    request = urllib.request.Request(
        f"https://{host}:{os.environ['KUBERNETES_SERVICE_PORT']}{path}",
        data=None if body is None else json.dumps(body).encode(),
        method=method,
        headers={
            # Read for each call, because the kubelet renews it.
            "Authorization": f"Bearer {(ACCOUNT / 'token').read_text().strip()}",
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
        },
    )
    # A proxy that the site sets for outside traffic cannot reach the API server.
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}),
        urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=ACCOUNT / "ca.crt")),
    )
    try:
        with opener.open(request, timeout=timeout) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        raise ApiError(error.code, f"{method} {path}: {error.code} {error.read().decode()}") from None


def find(path: str) -> Any:
    """The object at `path`, or None if there is none."""
    try:
        return call("GET", path)
    except ApiError as error:
        if error.status == 404:
            return None
        raise
