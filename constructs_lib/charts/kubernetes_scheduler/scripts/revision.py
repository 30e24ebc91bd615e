"""The scheduler that the site asks for, and whether it is the one that runs."""

import hashlib
import http.client
import json
import os
import ssl
from pathlib import Path

from constructs_lib.charts.kubernetes_scheduler.scripts.host import MANIFEST, MARK, Revision
from constructs_lib.k8s.scripts.program import Settings, Stop

CERTIFICATES = ("ca.crt", "tls.crt", "tls.key")


def _kubeconfig(server: str | None) -> str:
    if not server:
        host = os.environ["KUBERNETES_SERVICE_HOST"]
        server = f"https://{f'[{host}]' if ':' in host else host}:{os.environ['KUBERNETES_SERVICE_PORT']}"
    user = {"client-certificate": "tls.crt", "client-key": "tls.key"}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "cluster", "cluster": {"server": server, "certificate-authority": "ca.crt"}}],
        "users": [{"name": "scheduler", "user": user}],
        "contexts": [{"name": "scheduler", "context": {"cluster": "cluster", "user": "scheduler"}}],
        "current-context": "scheduler",
    }
    return json.dumps(config, indent=2)


def wanted(settings: Settings, pod_text: str, config: str) -> Revision:
    """The revision with the certificates that the Secret holds now."""
    files = {"config.yaml": config, "kubeconfig.yaml": _kubeconfig(settings["api_server"])}
    for name in CERTIFICATES:
        path = Path(settings["certificates"], name)
        if not path.exists():
            raise Stop(f"the scheduler's Secret has no key `{name}`; it needs {', '.join(CERTIFICATES)}")
        files[name] = path.read_text(encoding="utf-8")
    pod = json.loads(pod_text)
    (container,), (volume,) = pod["spec"]["containers"], pod["spec"]["volumes"]
    container["image"] = os.environ["SCHEDULER_IMAGE"]
    revision = hashlib.sha256(json.dumps([pod, files]).encode()).hexdigest()[:16]
    pod["metadata"]["annotations"] = {MARK: revision}
    volume["hostPath"]["path"] += f"/revisions/{revision}"
    container["command"].append(f"--authorization-always-allow-paths=/healthz,/readyz,/livez,/{revision}")
    return Revision(revision, {MANIFEST: json.dumps(pod, indent=2) + "\n"}, files)


def trouble(revision: Revision, port: int) -> str | None:
    """Why this revision is not a healthy scheduler, or None if it is."""
    # The scheduler signs its own certificate, and nothing secret is sent.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    connection = http.client.HTTPSConnection("127.0.0.1", port, timeout=5, context=context)

    def status(path: str) -> int:
        connection.request("GET", path)
        response = connection.getresponse()
        response.read()
        return response.status

    try:
        # The earlier pod answers probes until the kubelet stops it. Only the new one lets anyone ask for
        # this path, and then finds nothing there.
        if status(f"/{revision.id}") != 404:
            return f"another scheduler answers on port {port}"
        # /healthz passes even when the API server refuses the scheduler.
        return next((f"{path} fails" for path in ("/healthz", "/readyz") if status(path) != 200), None)
    except (OSError, http.client.HTTPException) as error:
        return f"no answer on port {port}: {error}"
    finally:
        connection.close()
