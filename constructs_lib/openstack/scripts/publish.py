"""Putting keys and ceph.conf where the services' pods read them."""

import base64

from constructs_lib.k8s.scripts.kube import ApiError, call, find, namespaced
from constructs_lib.k8s.scripts.program import Settings, Stop, say


def publish(resource: str, name: str, data: dict[str, str], metadata: Settings) -> None:
    """Create or update an object. One that someone else made is never changed."""
    path = namespaced(f"{resource}/{name}")
    found = find(path)
    if found is None:
        try:
            call("POST", namespaced(resource), {"metadata": {"name": name, **metadata}, "data": data})
        except ApiError as error:
            # The other replica was first.
            if error.status != 409:
                raise
    elif data.items() <= found.get("data", {}).items():
        return
    elif metadata["labels"].items() <= found["metadata"].get("labels", {}).items():
        call("PATCH", path, {"data": data})
    else:
        raise Stop(
            f"{resource}/{name} is not ours, and differs from what Ceph has; delete it to get a new one"
        )
    say(f"{resource}/{name} written")


def publish_key(name: str, key: bytes, metadata: Settings) -> None:
    publish("secrets", name, {"key": base64.b64encode(key).decode()}, metadata)
