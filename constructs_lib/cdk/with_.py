"""`with_()` offers a mixin its scope, then each construct below. Ours take the scope, and do all at once."""

from collections.abc import Callable
from typing import cast

from constructs import Construct, IConstruct, IMixin

from constructs_lib.mixins.mixin import Mixin
from constructs_lib.spec.errors import SpecError

Apply = Callable[[Mixin, IConstruct, list[IConstruct]], None]
"""Edits the objects among the constructs of a scope."""


def supports(mixin: Mixin, construct: IConstruct) -> bool:
    done: set[str] = vars(mixin).get("_done", set())
    if _reference(construct) in done:
        done.remove(_reference(construct))
        return False
    return True


def take(mixin: Mixin, scope: IConstruct, apply: Apply) -> None:
    constructs = scope.node.find_all()
    apply(mixin, scope, constructs)
    vars(mixin)["_done"] = set(map(_reference, constructs[1:]))


def _reference(construct: IConstruct) -> str:
    """One construct can have several Python proxies, and asking for its path would cost two calls to Node."""
    return cast(str, construct.__jsii_ref__.ref)  # type: ignore[attr-defined]


def wrap(scope: Construct, apply: Apply) -> None:
    """Spare a scope the call from Node for each of its constructs, which would only be turned down."""
    plain = scope.with_

    def with_(*mixins: IMixin) -> IConstruct:
        for each in mixins:
            if isinstance(each, type | list | tuple):
                fix = f"`{each.__name__}(...)`" if isinstance(each, type) else "`with_(*mixins)`"
                raise TypeError(f"`with_` takes mixins, not a class or a list of them; write {fix}")
            try:
                apply(each, scope, scope.node.find_all()) if isinstance(each, Mixin) else plain(each)
            except SpecError as error:
                raise RuntimeError(str(error)) from None
        return scope

    vars(scope)["with_"] = with_
