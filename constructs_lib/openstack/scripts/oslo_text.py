"""Writing a value so that oslo.config reads back the same text. The library and the pods both use this."""

import re
from functools import cache

# oslo.config strips every line of a value and ends it at an empty one, and Python reads CR as a line break.
_UNWRITABLE = re.compile(r"[\0\r]|\\\$|\n\s|\s\n")


class Unwritable(ValueError):
    """Text that no spelling carries through oslo.config. The message shows only the characters at fault."""


@cache
def written(text: str, *, references: bool = False) -> str:
    """The text after `option = `. With `references`, oslo.config still expands `$other_option`."""
    if found := _UNWRITABLE.search(text.replace("\\$", "") if references else text):
        raise Unwritable(f"oslo.config cannot read a value that holds {found[0]!r}")
    if not references:
        text = text.replace("$", "$$")
    if text != text.strip() or text.startswith(("'", '"')):
        if "\n" in text:
            raise Unwritable(
                "oslo.config cannot read several lines that start or end with a space or a quote"
            )
        text = f'"{text}"'
    return text.replace("\n", "\n  ")
