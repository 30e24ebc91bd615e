from typing import Annotated

from constructs_lib.k8s.names import DnsName
from constructs_lib.k8s.operated import ACCOUNTS, image_holder
from constructs_lib.k8s.pods import containers
from constructs_lib.k8s.types import Manifest, PodSpec
from constructs_lib.mixins.mixin import PodMixin, Siblings, put
from constructs_lib.spec.struct import text


class ImageMirror(PodMixin):
    """Replaces the registry of every image, keeps its path and tag, and adds pull secrets.

    A variable `*_IMAGE` that repeats one of the pod's images follows it, for pods that start other pods.
    Rook's daemons get the pull secrets through their service accounts.
    """

    registry: Annotated[
        str, text(r"[-\w.:\[\]]+(/[-a-z0-9_.]+)*", "a registry, such as `mirror.example:5000/osh`")
    ]
    pull_secrets: list[DnsName] = []

    def mirrored(self, image: str) -> str:
        if image.startswith(f"{self.registry}/"):
            return image
        first, slash, rest = image.partition("/")
        if not (slash and ("." in first or ":" in first or first == "localhost")):
            first, rest = "docker.io", image
        return f"{self.registry}/{'library/' if first == 'docker.io' and '/' not in rest else ''}{rest}"

    def matches(self, manifest: Manifest) -> bool:
        return super().matches(manifest) or image_holder(manifest) is not None

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        super().edit(manifest, siblings)
        if holder := image_holder(manifest):
            holder["image"] = self.mirrored(holder["image"])
            for account in filter(None, (siblings.find("ServiceAccount", name) for name in ACCOUNTS)):
                self._add_secrets(account)

    def edit_pod(self, pod: PodSpec) -> None:
        images = {each["image"] for each in containers(pod)}
        for each in containers(pod):
            each["image"] = self.mirrored(each["image"])
            for variable in each.get("env") or ():
                if variable["name"].endswith("_IMAGE") and variable.get("value") in images:
                    variable["value"] = self.mirrored(variable["value"])
        self._add_secrets(pod)

    def _add_secrets(self, puller: PodSpec | Manifest) -> None:
        for name in self.pull_secrets:
            put(puller.setdefault("imagePullSecrets", []), {"name": name}, "name")
