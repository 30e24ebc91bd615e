"""Label selectors, and an index that answers them without a scan."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from constructs_lib.k8s.types import Json, Labels

T = TypeVar("T")


class Requirement(NamedTuple):
    key: str
    operator: str
    values: frozenset[str]

    def holds(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists":
                return value is not None
            case "DoesNotExist":
                return value is None
        try:
            have, limit = map(int, (value or "", *self.values))
        except ValueError:
            return False
        return have > limit if self.operator == "Gt" else have < limit

    def __str__(self) -> str:
        """In the syntax of `kubectl --selector`."""
        shown, single = _first_of(self.values), len(self.values) == 1
        ending = {
            "In": f"={shown}" if single else f" in ({shown})",
            "NotIn": f"!={shown}" if single else f" notin ({shown})",
            "Gt": f">{shown}",
            "Lt": f"<{shown}",
        }
        return ("!" if self.operator == "DoesNotExist" else "") + self.key + ending.get(self.operator, "")


@lru_cache(maxsize=64)
def _first_of(values: frozenset[str]) -> str:
    """Cached, because each of thousands of nodes may be refused for one list of thousands of hosts."""
    return ",".join(sorted(values)[:3]) + (",..." if len(values) > 3 else "")


def equal_to(labels: Labels | None) -> list[Requirement]:
    return [Requirement(key, "In", frozenset((value,))) for key, value in (labels or {}).items()]


def expressions(items: Iterable[Json] | None) -> list[Requirement]:
    return [
        Requirement(each["key"], each["operator"], frozenset(each.get("values") or ()))
        for each in items or ()
    ]


def requirements(selector: Json) -> list[Requirement]:
    return equal_to(selector.get("matchLabels")) + expressions(selector.get("matchExpressions"))


def selects(selector: Json, labels: Labels) -> bool:
    return all(each.holds(labels) for each in requirements(selector))


def spelled(labels: Iterable[tuple[str, str]]) -> str:
    return ",".join(f"{key}={value}" for key, value in labels)


class LabelIndex(Generic[T]):
    def __init__(self, items: Iterable[tuple[Labels, T]]) -> None:
        self._items = list(items)
        self._places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, (labels, _) in enumerate(self._items):
            for pair in labels.items():
                self._places[pair].append(place)

    def matching(self, wanted: Sequence[Requirement]) -> list[T]:
        """The items that meet every requirement, in their first order."""
        choices = [
            [self._places.get((each.key, value), []) for value in each.values]
            for each in wanted
            if each.operator == "In"
        ]
        items = self._items
        if choices:
            fewest = min(choices, key=lambda lists: sum(map(len, lists)))
            items = [items[place] for place in sorted(place for places in fewest for place in places)]
        return [item for labels, item in items if all(each.holds(labels) for each in wanted)]
