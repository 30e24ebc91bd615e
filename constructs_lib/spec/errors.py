"""Mistakes in a user's input, each with its place."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

FieldPath = tuple[str | int, ...]
Severity = Literal["error", "warning"]


class Problem(NamedTuple):
    """One mistake. `place` is a file and line, where the input came from a file."""

    path: FieldPath
    message: str
    place: str = ""

    def __str__(self) -> str:
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return ": ".join(part for part in (self.place, path.removeprefix("."), self.message) if part)


class SpecError(ValueError):
    """Input that cannot be synthesized, with every problem that was found in it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(dict.fromkeys(problems))
        super().__init__("\n".join(map(str, self.problems)))


def refuse(message: str, *path: str | int) -> SpecError:
    """The error for a single problem."""
    return SpecError([Problem(path, message)])


@contextmanager
def within(*path: str | int) -> Iterator[None]:
    """Put `path` in front of the paths of the problems raised inside."""
    try:
        yield
    except SpecError as error:
        raise SpecError(each._replace(path=(*path, *each.path)) for each in error.problems) from None


@contextmanager
def collected(problems: list[Problem], *path: str | int) -> Iterator[None]:
    """Like `within`, but add the problems to a list and go on, so that all are reported together."""
    try:
        with within(*path):
            yield
    except SpecError as error:
        problems += error.problems


def closest(name: str, names: Iterable[str], likeness: float = 0.6) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(name, list(names), n=1, cutoff=likeness)), None)


def nearest(name: str, names: Iterable[str]) -> str:
    """The end of a message about a wrong name: the nearest valid one, if any is near."""
    close = closest(name, names)
    return f"; did you mean `{close}`?" if close else ""


def not_among(name: str, names: Iterable[str], what: str) -> str:
    """The message for a name that is not one of `names`."""
    allowed = sorted(names)
    return f"unknown {what} `{name}`{nearest(name, allowed) or '.'} Allowed: {', '.join(allowed) or 'none'}"
