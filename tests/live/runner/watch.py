"""A copy of all objects of one kind, kept fresh by a watch."""

import json


class Watch:
    def __init__(self, kube, kind, on_change=lambda: None):
        self._kube = kube
        self._path = kube.path(kind)
        self._on_change = on_change
        self._objects = {}

    def get(self, namespace, name):
        return self._objects.get((namespace, name))

    def all(self):
        return list(self._objects.values())

    def run(self):
        while True:
            listed = self._kube.request("GET", self._path)
            self._objects = {_key(item): item for item in listed["items"]}
            self._on_change()
            self._follow(listed["metadata"]["resourceVersion"])

    def _follow(self, version):
        with self._kube.open(
            "GET", f"{self._path}?watch=1&resourceVersion={version}", timeout=None
        ) as stream:
            for event in map(json.loads, stream):
                if event["type"] == "ERROR":
                    return
                if event["type"] == "DELETED":
                    del self._objects[_key(event["object"])]
                else:
                    self._objects[_key(event["object"])] = event["object"]
                self._on_change()


def _key(item):
    return item["metadata"].get("namespace"), item["metadata"]["name"]
