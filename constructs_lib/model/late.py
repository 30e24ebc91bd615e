"""The options that our pods add to their config as they start, from Secrets and from the host."""

import msgspec

FILE = "late.json"


class _Piece(msgspec.Struct):
    origin: str = ""
    fact: str = ""
    network: str = ""

    def __str__(self) -> str:
        if self.fact:
            fact = {"short": "short name", "fqdn": "full name"}.get(self.fact, self.fact)
            return f"<the host's {fact}{' in ' if self.network else ''}{self.network}>"
        return f"<{self.origin or 'a field of the pod'}>"


class Recipe(msgspec.Struct):
    conf: str = ""
    """The file that gets the options."""
    options: dict[str, dict[str, list[str | _Piece]]] = {}

    @classmethod
    def of(cls, text: str | None) -> "Recipe":
        try:
            return msgspec.json.decode(text or "{}", type=cls)
        except msgspec.DecodeError:
            return cls()  # Somebody else's file of the same name.

    def values(self) -> dict[tuple[str, str], str]:
        """By section and name, with a description in angle brackets for each part that is not yet known."""
        return {
            (section, name): "".join(map(str, pieces))
            for section, options in self.options.items()
            for name, pieces in options.items()
        }
