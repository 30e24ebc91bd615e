from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from constructs_lib.k8s.components import SecretRef
from constructs_lib.k8s.parts import variable
from constructs_lib.k8s.types import PodSpec
from constructs_lib.mixins.containers import ContainerMixin
from constructs_lib.mixins.mixin import put
from constructs_lib.spec.struct import text

Variables = Mapping[Annotated[str, text(r"[-._a-zA-Z][-._a-zA-Z0-9]*", "a variable's name")], str | SecretRef]


class Env(ContainerMixin):
    """Adds environment variables, in the place of those of the same name. `$(NAME)` is not expanded."""

    variables: Annotated[Variables, Meta(min_length=1)]

    def edit_pod(self, pod: PodSpec) -> None:
        for each in self.chosen(pod):
            for name, value in self.variables.items():
                put(each.setdefault("env", []), variable(name, value), "name")
