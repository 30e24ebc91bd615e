"""Stands in for kubernetes-entrypoint inside a pod: the same variables and API calls, with the pod's token.

The real program skips a dependency that it cannot read. This one fails, since that is a fault in a chart.
"""

import json
import os
import ssl
import sys
import time
import urllib.parse
import urllib.request
from functools import cache, partial
from pathlib import Path

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
NAMESPACE = os.environ.get("NAMESPACE") or "default"
LACKING = ("CONFIG", "CONTAINER", "CUSTOM_RESOURCE", "DAEMONSET")


@cache
def client():
    """The real program needs a token even when it waits for nothing."""
    tls = ssl.create_default_context(cafile=ACCOUNT / "ca.crt")
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    opener.addheaders = [("Authorization", f"Bearer {(ACCOUNT / 'token').read_text()}")]
    return opener


def get(group, namespace, resource, labels=None):
    server = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
    url = f"{server}/{group}/namespaces/{namespace or NAMESPACE}/{resource}"
    if labels:
        url += "?" + urllib.parse.urlencode({"labelSelector": ",".join(map("=".join, labels.items()))})
    with client().open(url, timeout=30) as response:
        return json.load(response)


def service(name, namespace):
    try:
        labels = {"kubernetes.io/service-name": name}
        for found in get("apis/discovery.k8s.io/v1", namespace, "endpointslices", labels)["items"]:
            if any(e["addresses"] and e["conditions"].get("ready", True) for e in found["endpoints"] or []):
                return True
    except OSError:
        pass
    return any(
        subset.get("addresses") for subset in get("api/v1", namespace, f"endpoints/{name}").get("subsets", [])
    )


def job(name=None, namespace=None, labels=None):
    if name and labels is not None:
        sys.exit("a Job dependency takes a name or labels, not both")
    if name:
        jobs = [get("apis/batch/v1", namespace, f"jobs/{name}")]
    else:
        jobs = [] if labels is None else get("apis/batch/v1", namespace, "jobs", labels)["items"]
    return jobs and all(found["status"].get("succeeded") for found in jobs)


def pod(labels=None, namespace=None, requireSameNode=False):
    host = get("api/v1", NAMESPACE, f"pods/{os.environ['POD_NAME']}")["status"].get("hostIP")
    return any(
        (condition["type"], condition["status"]) == ("Ready", "True")
        for found in get("api/v1", namespace, "pods", labels)["items"]
        if not requireSameNode or found["status"].get("hostIP") == host
        for condition in found["status"].get("conditions", [])
    )


def socket(name, namespace):
    return Path(name).exists()


def setting(name):
    return os.environ.get(f"DEPENDENCY_{name}", "")


def named(name):
    entries = (entry.rpartition(":") for entry in setting(name).split(",") if entry)
    return [{"name": name, "namespace": namespace} for namespace, _, name in entries]


def main():
    if lacking := [name for name in LACKING if setting(name)]:
        sys.exit(f"the stand-in for kubernetes-entrypoint lacks dependencies of kind {lacking}")
    client()
    wanted = {
        service: named("SERVICE"),
        job: json.loads(setting("JOBS_JSON")) if setting("JOBS_JSON") else named("JOBS"),
        pod: json.loads(setting("POD_JSON") or "[]"),
        socket: named("SOCKET"),
    }
    for check in [partial(kind, **entry) for kind, entries in wanted.items() for entry in entries]:
        wait_for(check)
    if command := os.environ.get("COMMAND"):
        os.execvp(command.split(" ")[0], command.split(" "))


def wait_for(check):
    said = None
    while True:
        try:
            if check():
                return
            problem = "not ready"
        except OSError as error:
            problem = str(error)
        if problem != said:
            print(f"Waiting for {check.func.__name__} {check.keywords}: {problem}", flush=True)
            said = problem
        time.sleep(1)


if __name__ == "__main__":
    main()
