"""oslo.config raises when the service first reads a value of the wrong type."""

from collections.abc import Iterator

from constructs_lib.checks.rule import Fault, in_each, rule
from constructs_lib.model.objects import Model
from constructs_lib.openstack import catalogue
from constructs_lib.spec.errors import nearest
from constructs_lib.spec.passwords import looks_secret
from constructs_lib.spec.scalars import BOOLEANS


def expected(option: catalogue.Option, value: str) -> str:
    """What the value should have been, or nothing if it will do."""
    if option.kind == "boolean":
        return "" if value.lower() in (*BOOLEANS, "0", "1") else "true or false"
    if option.kind == "dict":
        return "" if not value or ":" in value or "=" in value else "pairs such as `a:1,b:2`"
    if option.kind in ("integer", "float"):
        try:
            number = (int if option.kind == "integer" else float)(value) if value else None
        except ValueError:
            return "a whole number" if option.kind == "integer" else "a number"
        if number is None:
            return ""
        if option.minimum is not None and number < option.minimum:
            return f"at least {option.minimum}"
        if option.maximum is not None and number > option.maximum:
            return f"at most {option.maximum}"
        value = str(number)
    # The generator does not tell which options ignore case.
    if option.choices and value.lower() not in map(str.lower, option.choices):
        return f"one of {', '.join(f'`{each}`' for each in option.choices)}{nearest(value, option.choices)}"
    return ""


@rule("invalid-option", "Correct the value: the service fails when it reads this one.")
def check(model: Model) -> Iterator[Fault]:
    for (service, (section, name, value)), holders in model.settings.items():
        option = catalogue.lookup(service, section, name)
        # A value with `$` may be another option's, which is known only in the pod.
        if option and "$" not in value and (wanted := expected(option, value)):
            is_secret = option.secret or looks_secret("", value)
            shown = "" if is_secret else f" is `{value}`, but" if value else " is empty, but"
            yield from in_each(holders, f"[{section}] {name}{shown} must be {wanted}")
