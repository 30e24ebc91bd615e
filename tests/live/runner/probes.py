"""Probes and lifecycle hooks. They are more patient than stated, since all pods share a few cores."""

import contextlib
import http.client
import socket
import ssl
import time

from tests.live.runner.environment import expand
from tests.live.runner.errors import Unsupported

_MIN_TIMEOUT = 20
_STARTUP_PATIENCE = 3


def perform(action, container, timeout):
    """Run the action of a probe or hook. Return why it failed, or None."""
    if "exec" in action:
        done = container.sandbox.exec(action["exec"]["command"], timeout)
        return f"exit code {done.returncode}: {done.stdout}{done.stderr}" if done.returncode else None
    if "sleep" in action:
        container.exited.wait(min(action["sleep"]["seconds"], timeout))
        return None
    if "grpc" in action:
        raise Unsupported("gRPC probes")
    target = action.get("httpGet") or action["tcpSocket"]
    named = {port.get("name"): port["containerPort"] for port in container.spec.get("ports", [])}
    address = target.get("host") or container.pod.host.address, named.get(target["port"], target["port"])
    if isinstance(address[1], str):
        return f"the container has no port named {address[1]}"
    try:
        if "httpGet" in action:
            return _get(address, target, timeout)
        socket.create_connection(address, timeout).close()
    except (OSError, http.client.HTTPException) as error:
        return repr(error)
    return None


def _get(address, target, timeout):
    if target["scheme"] == "HTTPS":
        # The kubelet checks no certificate either.
        tls = ssl._create_unverified_context()
        connection = http.client.HTTPSConnection(*address, timeout=timeout, context=tls)
    else:
        connection = http.client.HTTPConnection(*address, timeout=timeout)
    headers = {"User-Agent": "kube-probe/1.34", "Accept": "*/*", "Connection": "close"}
    headers |= {header["name"]: header["value"] for header in target.get("httpHeaders", [])}
    with contextlib.closing(connection):
        connection.request("GET", target["path"], headers=headers)
        response = connection.getresponse()
        response.read()
        return None if 200 <= response.status < 400 else f"HTTP {response.status}"


class Probe:
    """`passing` is the verdict so far. While it fails, an eager probe is tried more often than stated."""

    def __init__(self, container, kind, *, eager):
        self.spec = container.spec.get(kind)
        self.passing = not (self.spec and eager)
        self.due = time.monotonic() + (0 if eager else self._delay) if self.spec else float("inf")
        self._container = container
        self._kind = kind
        self._eager = eager
        self._began = time.monotonic()
        self._contrary = 0
        if self.spec and "exec" in self.spec:
            # In a probe, the kubelet expands only the values that the manifest spells out.
            plain = {entry["name"]: entry.get("value", "") for entry in container.spec.get("env", [])}
            self.spec = self.spec | {
                "exec": {"command": [expand(w, plain) for w in self.spec["exec"]["command"]]}
            }

    @property
    def _delay(self):
        return self.spec.get("initialDelaySeconds", 0)

    @property
    def out_of_time(self):
        allowed = self._delay + self.spec["periodSeconds"] * self.spec["failureThreshold"]
        return time.monotonic() > self._began + allowed * _STARTUP_PATIENCE

    def run_if_due(self):
        if time.monotonic() < self.due:
            return
        began = time.monotonic()
        failure = perform(self.spec, self._container, max(self.spec["timeoutSeconds"], _MIN_TIMEOUT))
        if failure:
            self._container.run.note(f"{self._kind} failed: {failure}")
        self._contrary = self._contrary + 1 if bool(failure) == self.passing else 0
        if self._contrary >= self.spec["failureThreshold" if self.passing else "successThreshold"]:
            self.passing, self._contrary = not self.passing, 0
        period = self.spec["periodSeconds"]
        if self._eager and not self.passing:
            # A costly probe that ran without a pause would starve the process that it waits for.
            period = min(period, max(2, 3 * (time.monotonic() - began)) if "exec" in self.spec else 0.5)
        self.due = time.monotonic() + period
