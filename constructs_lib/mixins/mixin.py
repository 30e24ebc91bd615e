"""What a mixin is. To write one, subclass `PodMixin` or `Mixin`, with its settings as fields."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypedDict, dataclass_transform

import msgspec

from constructs_lib.k8s.operated import Placement, placements
from constructs_lib.k8s.pods import pod_template
from constructs_lib.k8s.types import Manifest, PodSpec
from constructs_lib.spec.errors import Problem, SpecError, refuse
from constructs_lib.spec.reader import read_fields
from constructs_lib.spec.struct import KeywordOnly

if TYPE_CHECKING:
    from constructs import IConstruct


class Only(TypedDict, total=False):
    """Narrows a mixin to the objects that have all of these."""

    chart: str
    component: str
    kind: str
    name: str


class Siblings(Protocol):
    """The other objects of the chart in which a mixin is editing one."""

    def find(self, kind: str, name: str) -> Manifest | None:
        """One that can be edited too. Other libraries' objects are never found."""

    def add(self, manifest: Manifest) -> Manifest:
        """Put a new object beside the one that is being edited."""


class _Interfaces:
    """Tells jsii that mixins are `IMixin`s when it asks. `jsii.implements` would start Node on import."""

    def __get__(self, instance: object, owner: type) -> list[type]:
        from constructs import IMixin

        return [IMixin]


def _type_name(class_name: str) -> str:
    return re.sub("(?<=[a-z0-9])(?=[A-Z])", "-", class_name.rpartition(".")[2]).lower()


# jsii keeps its reference in an attribute of the instance, and the instance in a weak dictionary.
@dataclass_transform(kw_only_default=True, field_specifiers=(msgspec.field,))
class Mixin(
    msgspec.Struct,
    metaclass=KeywordOnly,
    dict=True,
    weakref=True,
    eq=False,
    tag_field="type",
    tag=_type_name,
    forbid_unknown_fields=True,
    repr_omit_defaults=True,
):
    """A change to objects. Applying it twice must change nothing."""

    __jsii_type__ = None
    __jsii_ifaces__ = _Interfaces()

    only_if_named: ClassVar[tuple[str, ...]] = ()
    """Kinds that it skips, unless it is applied to that very component or object."""
    repeatable: ClassVar[bool] = True
    """False where a second `edit` would change the object again. Each object then gets it once."""
    survives_patches: ClassVar[bool] = False
    """True where it adds to a list or mapping that a later `JsonPatch` may well replace whole."""

    only: Only = {}
    """Narrows the mixin by `chart`, `component`, `kind` and `name`."""

    def __post_init__(self) -> None:
        for name, value in read_fields(self).items():
            setattr(self, name, value)
        if problems := list(self.problems()):
            raise SpecError(problems)

    def problems(self) -> Iterator[Problem]:
        """Fields that contradict each other."""
        return iter(())

    def matches(self, manifest: Manifest) -> bool:
        """Whether it has anything to do with this object."""
        return True

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        """Change one object in place."""
        raise TypeError(f"{type(self).__name__} must define `edit`")

    def supports(self, construct: "IConstruct") -> bool:
        from constructs_lib.cdk.with_ import supports

        return supports(self, construct)

    def apply_to(self, construct: "IConstruct") -> None:
        from constructs_lib.cdk.tree import apply_to

        apply_to(self, construct)


class PodMixin(Mixin):
    """A change to every pod template, those of Jobs and CronJobs too."""

    def matches(self, manifest: Manifest) -> bool:
        return pod_template(manifest) is not None

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        if template := pod_template(manifest):
            in_place(self.edit_pod, template["spec"])

    def edit_pod(self, pod: PodSpec) -> None:
        """Change one pod's spec in place."""
        raise TypeError(f"{type(self).__name__} must define `edit_pod`")


class PlacementMixin(PodMixin):
    """A change to where pods go, which also reaches the pods that an operator runs."""

    def matches(self, manifest: Manifest) -> bool:
        return super().matches(manifest) or bool(placements(manifest))

    def edit(self, manifest: Manifest, siblings: Siblings) -> None:
        super().edit(manifest, siblings)
        for each in placements(manifest):
            self.edit_placement(each)

    def edit_placement(self, placement: Placement) -> None:
        """Change one placement of an operator's resource."""
        raise TypeError(f"{type(self).__name__} must define `edit_placement`")


def in_place(edit: Callable[..., object], target: object, *more: object) -> None:
    """Call a mixin's method, which may be a user's. A changed copy that it returned would be lost."""
    if (result := edit(target, *more)) is not None and result is not target:
        raise refuse(f"`{edit.__qualname__}` must change its argument in place, and return nothing")


def put(items: list[Any], item: Any, key: str) -> None:
    """Add `item` to a list, in the place of the one that has the same `key`."""
    at = next((index for index, each in enumerate(items) if each.get(key) == item[key]), len(items))
    items[at : at + 1] = [item]
